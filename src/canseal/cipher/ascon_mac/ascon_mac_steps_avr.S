// The steps of Ascon-Mac and Ascon-PRFshort for 8-bit AVR. The register plan is in
// ../ascon/ascon_avr_macros.inc. Branches depend on the tag's length alone.
#include "../common/avr_kernels.h"

#if CANSEAL_AVR_KERNELS
#include "../ascon/ascon_avr_mode_macros.inc"

.set BYTE_ORDER, LITTLE_ENDIAN
.set KEY_BYTES, 16

.equ SHORT_LENGTH_AT, 6

// Sets x1 and x2 to the key at r22, and x0 to the given bytes, lowest first.
.macro set_key_rows initial_value:vararg
  movw r30, r22
  each KEY_BYTES, set_byte ROW_1+i, BANK_A
  .set i, 0
  .irp byte, \initial_value
    ldi BANK_A+i, lo8(~(\byte))
    .set i, i + 1
  .endr
.endm

// void (State& r24, const uint8_t* key r22)
routine canseal_ascon_mac_initialise
  enter
  set_key_rows 0x05,0x00,0xcc,0x80,0x00,0x20,0x10,0x00
  each 2, ser TEMP+i
  each 4, movw BANK_B+2*i, TEMP
  copy_row BANK_C, BANK_B
  ldi TEMP, FIRST_OF_12
  run_rounds
  store_state
  leave
end_routine canseal_ascon_mac_initialise

next_block_routine canseal_ascon_mac_next_block, 12

// The last round's S-box for one byte of x0 alone, which is all that a tag of up to 8 bytes shows.
// BANK_C gets y0 = x3 ^ x4 ^ (x1 & (x0 ^ x1 ^ x2 ^ x4)), in terms of the rows as they are held.
.macro substitute_x0 byte
  .set x1, PAIR_1+(\byte&1)
  .set x2, PAIR_2+(\byte&1)
  .if \byte >= 2
    ldd x1, Y+ROW_1+\byte
    ldd x2, Y+ROW_2+\byte
  .endif
  eor x2, BANK_A+\byte
  eor x2, BANK_C+\byte
  eor x2, x1
  and x2, x1
  eor BANK_C+\byte, x2
  eor BANK_C+\byte, BANK_B+\byte
.endm

// void (State& r24, uint8_t* tag r22, uint8_t tagLength r20)
routine canseal_ascon_mac_finish
  enter
  push_pair 22
  push r20
  load_state
  subi BANK_C+7, 0x80                  // marks the last block: on the top bit, the same as XOR
  ldi TEMP, FIRST_OF_12
  call canseal_ascon_rounds

  pop TEMP+1
  push TEMP+1
  cpi TEMP+1, 8+1
  brlo .Lshort_tag
  call canseal_ascon_rounds
  store ROW_1, PAIR_1, 2
  rjmp .Lwrite

.Lshort_tag:
  eor PAIR_2, TEMP
  each 8, substitute_x0 i
  ldi TEMP, 0
  ldi TEMP+1, 16
  diffuse_x0 TEMP, TEMP+1

.Lwrite:
  store ROW_0, BANK_A
  pop r18
  pop_pair 26
  movw r30, r28
.Lwrite_byte:
  ld r0, Z+
  com r0
  st X+, r0
  dec r18
  brne .Lwrite_byte
  wipe_and_leave
end_routine canseal_ascon_mac_finish

// void (State& r24, const uint8_t* key r22, uint8_t* tag r20, uint8_t tagLength r18)
routine canseal_ascon_prfshort_finish
  enter_finish
  set_key_rows 0x07,0x00,0x0c,0x80,0x00,0x00,0x00,0x00
  ldd BANK_A+SHORT_LENGTH_AT, Y+ROW_0+SHORT_LENGTH_AT
  com BANK_A+SHORT_LENGTH_AT
  load BANK_B, ROW_3
  load BANK_C, ROW_4
  invert_row BANK_B
  invert_row BANK_C
  permute_to_tag
end_routine canseal_ascon_prfshort_finish

#endif
