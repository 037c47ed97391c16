// The register plan of the AES kernels, and their round. It indexes tables by secrets, which takes
// constant time because the AVR has no cache.
//
//   r10..r25  BLOCK  byte i in r10+i, so a column is four registers in a row
//   r0        TEMP
//   r1        ROUNDS left to run
//   r26, r27  X      the output
//   r28, r29  Y      the round key
//   r30, r31  Z      table look-ups
#include "../common/avr_kernel_macros.inc"

.equ BLOCK, 10
.equ TEMP, 0
.equ ROUNDS, 1

// AddRoundKey and SubBytes for one byte, which may land in another register.
.macro substitute to, byte
  ldd r30, Y+\byte
  eor r30, BLOCK+\byte
  lpm \to, Z
.endm

// The same for a cycle of ShiftRows, in which each byte takes the place of the one before.
.macro substitute_cycle first, others:vararg
  substitute TEMP, \first
  .set vacant, BLOCK+\first
  .irp byte, \others
    substitute vacant, \byte
    .set vacant, BLOCK+\byte
  .endr
  mov vacant, TEMP
.endm

// byte ^= all ^ x * (what is in r30)
.macro mix_byte byte, all
  lpm r30, Z
  eor \byte, r30
  eor \byte, \all
.endm

// MixColumns keeps the sum of a column, so the last byte is that sum less the other three.
.macro mix_column first
  .set all, \first+3
  eor all, \first+2
  mov TEMP, all
  eor all, \first+1
  eor all, \first
  .irp row, 0,1
    mov r30, \first+\row
    eor r30, \first+\row+1
    mix_byte \first+\row, all
  .endr
  mov r30, TEMP
  mix_byte \first+2, all
  .irp row, 0,1,2
    eor all, \first+\row
  .endr
.endm

// AddRoundKey, SubBytes and ShiftRows. Moves Y to the next round key, and leaves Z in the S-box.
.macro substitute_block
  ldi r31, hi8(canseal_aes_tables)
  each 4, substitute BLOCK+4*i, 4*i
  substitute_cycle 1, 5, 9, 13
  substitute_cycle 2, 10
  substitute_cycle 6, 14
  substitute_cycle 3, 15, 11, 7
  adiw r28, 16
.endm

// MixColumns, straight after substitute_block.
.macro mix_block
  inc r31
  each 4, mix_column BLOCK+4*i
.endm

.macro store_with_key byte
  ld TEMP, Y+
  eor TEMP, BLOCK+\byte
  st X+, TEMP
.endm
