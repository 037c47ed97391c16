// Keccak-f[1600] for 8-bit AVR, in place. Two passes over the state take turns.
//
// The first works on slices, here one byte of every lane. With a slice in registers it ends one
// round (chi, iota) and begins the next (theta), so it runs 25 times for 24 rounds.
//
//   r0..r24        the slice: lane (x, y) is register 5y + x
//   r25            STEP     eight times the pass, plus the slice
//   r26            CARRIES  the bit that theta rotates into the next slice: bit 7 - x for column x
//   r27, r30, r31  scratch
//
// The second follows pi's cycle from lane to lane, and applies rho on the way. It also adds the
// last slice's CARRIES, which belong to the first.
//
//   r2..r9         TAKEN    the lane just read, rotated by whole bytes
//   r10..r17       ROTATED  the lane to be written
//   r18            FACTOR   a power of two: multiplying by it rotates by several bits at once
//   r19            CARRY    0 or 1
#include "../common/avr_kernels.h"

#if CANSEAL_AVR_KERNELS
#include "../common/avr_kernel_macros.inc"

.equ STEP, 25
.equ CARRIES, 26
.equ TAKEN, 2
.equ ROTATED, 10
.equ FACTOR, 18
.equ CARRY, 19

.equ SLICES, 8
.equ ROUNDS, 24

// Algorithm 5 of FIPS 202.
flash_table canseal_keccak1600_constants
  .set lfsr, 1
  .rept ROUNDS
    .irp bits, "0,1,3,7", 15, -1, 31, -1, -1, -1, 63
      .set constant, 0
      .irp bit, \bits
        .if \bit >= 0
          .set constant, constant | ((lfsr & 1) << (\bit % 8))
          .set lfsr, ((lfsr << 1) ^ ((lfsr >> 7) * 0x71)) & 0xff
        .endif
      .endr
      .byte constant
    .endr
  .endr

// Y reaches only 64 bytes, so it moves about. The assembler keeps its offset in `window`.
.macro move_window offset
  .if window != \offset
    subi r28, lo8(window - (\offset))
    sbci r29, hi8(window - (\offset))
    .set window, \offset
  .endif
.endm

.macro load_byte lane
  move_window (64*((\lane)/8))
  ldd \lane, Y+8*((\lane)%8)
.endm

.macro store_byte lane
  move_window (64*((\lane)/8))
  std Y+8*((\lane)%8), \lane
.endm

.macro chi_term to, plane, x
  mov \to, \plane+(\x+1)%5
  com \to
  and \to, \plane+(\x+2)%5
.endm

// In steps of two, only one term needs a lane that has changed, and that term is made first.
.macro chi plane
  chi_term r31, \plane, 3
  .irp x, 0,2,4,1
    chi_term r30, \plane, \x
    eor \plane+\x, r30
  .endr
  eor \plane+3, r31
.endm

.macro iota
  mov r30, STEP
  clr r31
  subi r30, lo8(-(canseal_keccak1600_constants - SLICES))
  sbci r31, hi8(-(canseal_keccak1600_constants - SLICES))
  lpm r30, Z
  eor r0, r30
.endm

.macro column_parity to, x
  mov \to, \x
  each 4, eor \to, \x+5+5*i
.endm

// The carry flag passes from column to column, so CARRIES works as a queue.
.macro theta_column x, left_parity, right_parity
  mov STEP, \right_parity
  rol CARRIES
  rol STEP
  eor STEP, \left_parity
  each 5, eor \x+5*i, STEP
.endm

.macro store_first_lanes
  store_byte 0
  store_byte 5
.endm

// Short of registers, this borrows STEP, and those of two lanes that it has stored already.
.macro theta
  push STEP
  column_parity r27, 0
  column_parity r30, 1
  column_parity r31, 4
  theta_column 0, r31, r30
  store_first_lanes
  column_parity r0, 2
  column_parity r5, 3
  theta_column 1, r27, r0
  theta_column 2, r30, r5
  theta_column 3, r0, r31
  theta_column 4, r5, r27
  each 4, rol CARRIES
  andi CARRIES, 0xf8
  pop STEP
.endm

// Every lane but the first is taken once, rotated, and written over the next one that is taken.
.macro rho_and_pi
  clr CARRY
  move_window 0
  bst CARRIES, 7
  bld CARRY, 0
  ld r0, Y
  eor r0, CARRY
  st Y, r0

  .set column, 1
  .set row, 0
  .set rotation, 0
  .set moves, 0
  .rept 24
    .set moves, moves + 1
    .set rotation, (rotation + moves) % 64
    move_window (40*row+8*column)
    bst CARRIES, 7-column
    ldi FACTOR, 1 << (rotation % 8)
    .irp bytes, 0,1,2,3,4,5,6,7
      .if \bytes == rotation / 8
        rcall .Lexchange_\bytes
      .endif
    .endr
    .set next_row, (2*column + 3*row) % 5
    .set column, row
    .set row, next_row
  .endr
  move_window 8                        // the first exchange had nothing to write here
  each 8, std Y+i, ROTATED+i
.endm

// void (State& r24)
routine canseal_keccak1600_permute
  save_registers
  movw r28, r24
  clr STEP
  .set window, 0
.Lpass:
  move_window 192
  clr CARRIES
.Lslice:
  each 25, load_byte (24-i)
  cpi STEP, SLICES
  brsh .Lend_round
  rjmp .Lbegin_round
.Lend_round:
  .irp plane, 0,5,10,15,20
    chi \plane
  .endr
  iota
  cpi STEP, SLICES * ROUNDS
  brlo .Lbegin_round
  store_first_lanes
  rjmp .Lstore
.Lbegin_round:
  theta
.Lstore:
  each 4, store_byte (1+i)
  each 19, store_byte (6+i)
  adiw r28, 1
  inc STEP
  mov r30, STEP
  andi r30, SLICES - 1
  breq .Lslices_done
  rjmp .Lslice

.Lslices_done:
  .set window, window + SLICES
  cpi STEP, SLICES * (ROUNDS + 1)
  brne .Llanes
  clt
  clear_and_return

.Llanes:
  rho_and_pi
  move_window 0
  rjmp .Lpass

// Exchanges ROTATED for the lane at Y, plus the T flag, rotated by `bytes` and by FACTOR.
  .irp bytes, 0,1,2,3,4,5,6,7
.Lexchange_\bytes:
    each 8, ldd TAKEN+(i+\bytes)%8, Y+i
    bld CARRY, 0
    eor TAKEN+\bytes, CARRY
    .if \bytes != 7
      rjmp .Lwrite_and_rotate
    .endif
  .endr
.Lwrite_and_rotate:
  each 8, std Y+i, ROTATED+i
  .irp byte, 0,2,4,6
    mul TAKEN+\byte, FACTOR
    movw ROTATED+\byte, r0
  .endr
  .irp byte, 1,3,5,7
    mul TAKEN+\byte, FACTOR
    or ROTATED+\byte, r0
    or ROTATED+(\byte+1)%8, r1
  .endr
  ret
end_routine canseal_keccak1600_permute

#endif
