// The Ascon permutation for 8-bit AVR. The register plan is in ascon_avr_macros.inc.
#include "../common/avr_kernels.h"

#if CANSEAL_AVR_KERNELS
#include "ascon_avr_macros.inc"

// x0 is in registers throughout, so its place in the State is free for the round constant.
.equ SAVED_CONSTANT, ROW_0

.macro on_pair operation, to, from
  \operation \to, \from
  \operation \to+1, \from+1
.endm

// The S-box on bytes `at` and `at` + 1 of each row. In terms of the rows as they are held:
//
//   y3 = (x1 ^ x2) ^ (~x0 | (x3 ^ x4))                        to the State
//   y2 = (x1 ^ x2) ^ (x3 & (x3 ^ x4))                         to BANK_A
//   y1 = (x0 ^ x1 ^ x2 ^ x4) ^ ((x1 ^ x3) & (x1 ^ x2))        to BANK_B
//   y4 = (x3 ^ x4) ^ (x1 | (x0 ^ x4))                         to the State
//   y0 = (x3 ^ x4) ^ (x1 & (x0 ^ x1 ^ x2 ^ x4))               to BANK_C
.macro substitute at
  .if \at != 0
    load PAIR_1, ROW_1+\at, 2
    load PAIR_2, ROW_2+\at, 2
  .endif
  on_pair eor, PAIR_2, PAIR_1          // x1 ^ x2
  movw TEMP, BANK_A+\at
  on_pair eor, TEMP, BANK_C+\at        // x0 ^ x4
  on_pair eor, BANK_C+\at, BANK_B+\at  // x3 ^ x4

  each 2, com BANK_A+\at+i
  on_pair or, BANK_A+\at, BANK_C+\at
  on_pair eor, BANK_A+\at, PAIR_2      // y3
  store ROW_3+\at, BANK_A+\at, 2

  movw BANK_A+\at, BANK_B+\at
  on_pair and, BANK_A+\at, BANK_C+\at
  on_pair eor, BANK_A+\at, PAIR_2      // y2

  on_pair eor, BANK_B+\at, PAIR_1
  on_pair and, BANK_B+\at, PAIR_2
  on_pair eor, PAIR_2, TEMP            // x0 ^ x1 ^ x2 ^ x4
  on_pair eor, BANK_B+\at, PAIR_2      // y1

  on_pair or, TEMP, PAIR_1
  on_pair eor, TEMP, BANK_C+\at        // y4
  store ROW_4+\at, TEMP, 2

  on_pair and, PAIR_2, PAIR_1
  on_pair eor, BANK_C+\at, PAIR_2      // y0
.endm

// Four bytes of x2 into PAIR_2 and PAIR_1, from four of y2 and a copy of the byte above them.
// Destroys all five.
.macro diffuse_x2_half half, above
  movw PAIR_2, \half
  movw PAIR_1, \half+2
  bst \above, 0
  lsr PAIR_1+1
  ror PAIR_1
  ror PAIR_2+1
  ror PAIR_2
  bld PAIR_1+1, 7                      // y2 >>> 1
  on_pair eor, PAIR_2, \half
  on_pair eor, PAIR_1, \half+2
  .rept 2
    lsl \half
    each 3, rol \half+1+i
    rol \above
  .endr
  on_pair eor, PAIR_2, \half+1         // y2 >>> 6 is two bits left and one byte right
  eor PAIR_1, \half+3
  eor PAIR_1+1, \above
.endm

// x2 = y2 ^ (y2 >>> 1) ^ (y2 >>> 6). No bank is free yet, but these rotations are short enough to
// work by halves. Frees BANK_A.
.macro diffuse_x2
  mov TEMP, BANK_A
  mov TEMP+1, BANK_A+4
  diffuse_x2_half BANK_A+4, TEMP
  store ROW_2+4, PAIR_2, 2
  store ROW_2+6, PAIR_1, 2
  diffuse_x2_half BANK_A, TEMP+1
  store ROW_2+2, PAIR_1, 2
.endm

// x1 = y1 ^ (y1 >>> 39) ^ (y1 >>> 61): one bit left and five bytes right, then three bits left.
// Frees BANK_B.
.macro diffuse_x1 zero
  copy_row BANK_C, BANK_B
  rotate_left BANK_C, \zero
  xor_row BANK_B, BANK_C, 5
  rotate_left BANK_C, \zero
  rotate_left BANK_C, \zero
  xor_row BANK_B, BANK_C, 0
  movw PAIR_1, BANK_B
  store ROW_1+2, BANK_B+2, 6
.endm

// x4 = (y4 >>> 41) ^ y4 ^ (y4 >>> 7). No bank is free any more, so the last two terms pass through
// TEMP a byte at a time, from byte 5 round to byte 4. Neither EOR nor LDD disturbs the carry.
.macro diffuse_x4
  each 8, ldd BANK_C+i, Y+ROW_4+((i+5)&7)
  movw TEMP, BANK_C                    // bytes 5 and 6
  bst BANK_C, 0
  shift_right BANK_C
  bld BANK_C+7, 7                      // y4 >>> 41

  eor BANK_C+5, TEMP
  lsl TEMP                             // waits for the top bit of byte 4
  .irp byte, 6,7,0,1,2,3,4
    .if \byte != 6
      ldd TEMP+1, Y+ROW_4+\byte
    .endif
    .if \byte == 4
      bst TEMP+1, 7
    .endif
    eor BANK_C+\byte, TEMP+1
    rol TEMP+1
    eor BANK_C+((\byte-1)&7), TEMP+1
  .endr
  bld TEMP, 0
  eor BANK_C+4, TEMP
.endm

// For assembly callers, with the state in registers as planned. Runs the round whose constant is
// in TEMP, then all that follow except the last, which a mode may want to cut short. Returns the
// next round's constant in TEMP.
routine canseal_ascon_rounds
.Lround:
  std Y+SAVED_CONSTANT, TEMP
  eor PAIR_2, TEMP

  .irp at, 0,2,4,6
    substitute \at
  .endr

  diffuse_x2
  ldi TEMP, 0
  ldi TEMP+1, 16
  diffuse_x0 TEMP, TEMP+1
  diffuse_x1 TEMP
  load BANK_B, ROW_3
  diffuse_x3 BANK_B, BANK_C, TEMP
  diffuse_x4

  ldd TEMP, Y+SAVED_CONSTANT
  subi TEMP, CONSTANT_STEP
  cpi TEMP, LAST_CONSTANT+1
  brlo .Ldone
  rjmp .Lround
.Ldone:
  ret
end_routine canseal_ascon_rounds

// void (State& r24, uint8_t rounds r22), on a State as the standard has it.
routine canseal_ascon_permute
  enter
  first_constant r22
  load_state
  invert_state
  run_rounds
  invert_state
  store_state
  leave
end_routine canseal_ascon_permute

#endif
