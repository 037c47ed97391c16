// The register plan of the Ascon kernel, and the macros that its files share.
//
// Between rounds, 28 of the state's 40 bytes are in registers:
//
//   r18..r25  BANK_A  x0
//   r2..r9    BANK_B  x3
//   r10..r17  BANK_C  x4
//   r0, r1    PAIR_1  bytes 0 and 1 of x1; the other six stay in the State
//   r26, r27  PAIR_2  bytes 0 and 1 of x2; likewise
//   r28, r29  Y       the State, which is also the only working memory
//   r30, r31  TEMP    scratch; r30 brings a round its constant
//
// Every row but x2 is held inverted, which leaves the S-box with one NOT. The linear layer XORs
// three copies of a row, so it keeps an inverted row inverted.
#include "../common/avr_kernel_macros.inc"

.equ BANK_A, 18
.equ BANK_B, 2
.equ BANK_C, 10
.equ PAIR_1, 0
.equ PAIR_2, 26
.equ TEMP, 30

// Offsets in the State.
.equ ROW_0, 0
.equ ROW_1, 8
.equ ROW_2, 16
.equ ROW_3, 24
.equ ROW_4, 32
.equ STATE_BYTES, 40

// Round constants fall in equal steps. The first of n rounds has END_CONSTANT + n * CONSTANT_STEP.
.equ CONSTANT_STEP, 0x0f
.equ LAST_CONSTANT, 0x4b
.equ END_CONSTANT, LAST_CONSTANT - CONSTANT_STEP

// Saves what the ABI makes a callee save, and points Y at the first argument, the State.
.macro enter
  save_registers
  movw r28, r24
.endm

// Returns the State's address.
.macro leave
  clear_scratch 18,20,22,26,30
  movw r24, r28
  restore_registers
  ret
.endm

.macro push_pair pair
  push \pair
  push \pair+1
.endm

.macro pop_pair pair
  pop \pair+1
  pop \pair
.endm

.macro load first, offset, count=8
  each \count, ldd \first+i, Y+\offset+i
.endm

.macro store offset, first, count=8
  each \count, std Y+\offset+i, \first+i
.endm

.macro load_state
  load BANK_A, ROW_0
  load PAIR_1, ROW_1, 2
  load PAIR_2, ROW_2, 2
  load BANK_B, ROW_3
  load BANK_C, ROW_4
.endm

.macro store_state
  store ROW_0, BANK_A
  store ROW_1, PAIR_1, 2
  store ROW_2, PAIR_2, 2
  store ROW_3, BANK_B
  store ROW_4, BANK_C
.endm

// Puts in TEMP the constant that opens so many rounds. Destroys PAIR_1.
.macro first_constant rounds
  ldi TEMP, CONSTANT_STEP
  mul TEMP, \rounds
  ldi TEMP, END_CONSTANT
  add TEMP, r0
.endm

// Runs from the round whose constant is in TEMP to the end of the permutation.
.macro run_rounds
.Lagain\@:
  call canseal_ascon_rounds
  cpi TEMP, LAST_CONSTANT
  breq .Lagain\@
.endm

.macro copy_row to, from
  each 4, movw \to+2*i, \from+2*i
.endm

.macro invert_row row
  each 8, com \row+i
.endm

// Converts between the standard's state and the kernel's.
.macro invert_state
  invert_row BANK_A
  invert_row BANK_B
  invert_row BANK_C
  each 2, com PAIR_1+i
  .irp byte, 2,3,4,5,6,7
    ldd TEMP+1, Y+ROW_1+\byte
    com TEMP+1
    std Y+ROW_1+\byte, TEMP+1
  .endr
.endm

// to ^= from >>> 8 * bytes. Rotating by whole bytes is only a choice of registers.
.macro xor_row to, from, bytes
  each 8, eor \to+i, \from+((i+\bytes)&7)
.endm

// Shifts a row right by one bit, with the carry flag as its new top bit.
.macro shift_right row
  each 8, ror \row+7-i
.endm

.macro rotate_left row, zero
  lsl \row
  each 7, rol \row+1+i
  adc \row, \zero
.endm

// x0 = y0 ^ (y0 >>> 19) ^ (y0 >>> 28) = y0 ^ (((y0 <<< 1) ^ (y0 >>> 8)) <<< 4 >>> 24), where
// multiplying by 16 moves four bits at once. Frees BANK_C.
.macro diffuse_x0 zero, sixteen
  copy_row BANK_A, BANK_C
  rotate_left BANK_C, \zero
  xor_row BANK_C, BANK_A, 1
  .irp byte, 0,1,2,3,4,5,6,7
    mul BANK_C+\byte, \sixteen
    eor BANK_A+((\byte-3)&7), r0
    eor BANK_A+((\byte-2)&7), r1
  .endr
.endm

// row ^= (row >>> 10) ^ (row >>> 17): two bytes and one bit, then one byte and two bits.
.macro diffuse_x3 row, spare_row, spare_byte
  copy_row \spare_row, \row
  mov \spare_byte, \row
  lsr \spare_byte
  shift_right \spare_row
  xor_row \row, \spare_row, 2
  lsr \spare_byte
  shift_right \spare_row
  xor_row \row, \spare_row, 1
.endm
