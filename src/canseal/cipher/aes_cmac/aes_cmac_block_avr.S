// One block of AES-128-CMAC for 8-bit AVR. The register plan is in ../aes_gcm/aes_avr_macros.inc.
// Branches depend on lengths alone.
#include "../common/avr_kernels.h"

#if CANSEAL_AVR_KERNELS
#include "../aes_gcm/aes_avr_macros.inc"

.equ BLOCK_BYTES, 16
.equ SHORT_BYTES, 4
.equ LEFT, ROUNDS                      // bytes still to write, once the rounds are over

// Readies a RET to go `words` before `label`. IJMP would not reach all of a Mega's flash.
.macro push_address_before label, words, spare
  ldi \spare, pm_lo8(\label)
  sub \spare, \words
  push \spare
  ldi \spare, pm_hi8(\label)
  sbci \spare, 0
  push \spare
#ifdef __AVR_3_BYTE_PC__
  ldi \spare, pm_hh8(\label)
  sbci \spare, 0
  push \spare
#endif
.endm

// Two words of code.
.macro add_previous_byte byte
  ld TEMP, -X
  eor BLOCK+\byte, TEMP
.endm

// The output's first column comes from the diagonal of the round before, so MixColumns is needed
// only for row n of column n. Then the last round, for that byte.
.macro write_short_byte n
  .set column, BLOCK+4*\n
  mov r30, column+\n
  eor r30, column+((\n+1)&3)
  inc r31
  lpm r30, Z
  dec r31
  .irp row, 1,2,3
    eor r30, column+((\n+\row)&3)
  .endr
  ldd TEMP, Y+5*\n
  eor r30, TEMP
  lpm r30, Z
  ldd TEMP, Y+BLOCK_BYTES+\n
  eor r30, TEMP
  st X+, r30
  .if \n != SHORT_BYTES-1
    dec LEFT
    breq .Ldone
  .endif
.endm

// A long output has more than SHORT_BYTES. Only the rest are counted.
.macro write_long_byte n
  store_with_key \n
  .if \n >= SHORT_BYTES && \n != BLOCK_BYTES-1
    dec LEFT
    breq .Llong_done
  .endif
.endm

// void (const uint8_t* roundKeys r24, const uint8_t* mask r22, const uint8_t* bytes r20,
//       uint8_t count r18, uint8_t* out r16, uint8_t outLength r14)
routine canseal_aes_cmac_block
  save_registers BLOCK
  push r14
  push r16
  push r17
  movw r28, r24
  movw r30, r22
  movw r26, r20
  add r26, r18
  adc r27, r1

  // The bytes are added from last to first, by entering that code part of the way through. A short
  // block enters one word sooner, where the padding in TEMP is added as if it had just been read.
  cpi r18, BLOCK_BYTES
  rol r18
  push_address_before .Ladded, r18, r19
  ldi r19, 0x80
  mov TEMP, r19

  ldi r19, SHORT_BYTES
  cp r19, r14
  ldi r19, 9                           // a short output leaves the loop a round early
  adc ROUNDS, r19

  each BLOCK_BYTES, ld BLOCK+i, Z+
  ret
  each BLOCK_BYTES, add_previous_byte (BLOCK_BYTES-1-i)
.Ladded:
  pop r27
  pop r26
  rjmp .Lsubstitute

.Lmix:
  mix_block
.Lsubstitute:
  substitute_block
  dec ROUNDS
  breq .Lwrite
  rjmp .Lmix

.Lwrite:
  pop LEFT
  ldi r30, SHORT_BYTES
  cp r30, LEFT
  brsh .Lshort
  rjmp .Llong
.Lshort:
  .irp n, 0,1,2,3
    write_short_byte \n
  .endr
.Ldone:
  clear_and_return "18,20,22,24,30", BLOCK

.Llong:
  sub LEFT, r30
  each BLOCK_BYTES, write_long_byte i
.Llong_done:
  rjmp .Ldone
end_routine canseal_aes_cmac_block

#endif
