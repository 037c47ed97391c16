// The compression functions of BLAKE2s and BLAKE3 for 8-bit AVR.
//
// The state's 16 words are on the stack, at Y, and the block lies above them. Only the words that
// the message reaches are there: the others are zero, and G skips them. That depends on the
// length alone.
//
//   r2..r17   A, B, C, D     the words that G mixes
//   r18, r19  ODD_BYTES      bytes 1 and 3 of B, until its first rotation
//   r20       SIXTEEN
//   r21       ZERO
//   r22       BLOCK_BYTES    the length, rounded up to whole words
//   r23       ROUNDS         left to run
//   r24, r25  BLOCK          its address
//   Z                        the next entry of the schedule
//   T                        set if the old chaining value is added to the new
#include "../common/avr_kernels.h"
#include "blake_constants.h"

#if CANSEAL_AVR_KERNELS
#include "../common/avr_kernel_macros.inc"

.equ A, 2
.equ B, 6
.equ C, 10
.equ D, 14
.equ ODD_BYTES, 18
.equ SIXTEEN, 20
.equ ZERO, 21
.equ BLOCK_BYTES, 22
.equ ROUNDS, 23
.equ BLOCK, 24

// Applies `first` to the lowest bytes and `rest` to the others. Both words are lists of registers,
// lowest byte first, so that a rotation by whole bytes is only a change of order.
.macro word_op first, rest, t0, t1, t2, t3, f0, f1, f2, f3
  \first \t0, \f0
  \rest \t1, \f1
  \rest \t2, \f2
  \rest \t3, \f3
.endm

#define IN_ORDER(word) word, word+1, word+2, word+3
#define RIGHT_16(word) word+2, word+3, word, word+1
#define RIGHT_24(word) word+3, word, word+1, word+2
#define SPLIT_B B, ODD_BYTES, B+2, ODD_BYTES+1

.macro add_message_word
  lpm r26, Z+
  cp r26, BLOCK_BYTES
  brsh .Lzero_word\@
  clr r27
  add r26, BLOCK
  adc r27, BLOCK+1
  ld r0, X+
  add A, r0
  .irp byte, 1,2,3
    ld r0, X+
    adc A+\byte, r0
  .endr
.Lzero_word\@:
.endm

.macro read_word index, b0, b1, b2, b3
  word_op ldd, ldd, \b0, \b1, \b2, \b3, Y+4*\index, Y+4*\index+1, Y+4*\index+2, Y+4*\index+3
.endm

.macro write_word index, b0, b1, b2, b3
  word_op std, std, Y+4*\index, Y+4*\index+1, Y+4*\index+2, Y+4*\index+3, \b0, \b1, \b2, \b3
.endm

.macro mix a, b, c, d
  read_word \a, IN_ORDER(A)
  read_word \b, SPLIT_B
  read_word \c, IN_ORDER(C)
  read_word \d, IN_ORDER(D)
  rcall .Lmix
  write_word \a, IN_ORDER(A)
  write_word \b, RIGHT_24(B)
  write_word \c, IN_ORDER(C)
  write_word \d, RIGHT_24(D)
.endm

// Pushes the bytes at `source`, last first.
.macro push_bytes source, count
  movw r26, \source
  adiw r26, \count
.Lmore\@:
  .rept 4
    ld r0, -X
    push r0
  .endr
  cpse r26, \source
  rjmp .Lmore\@
.endm

.macro push_constant_row w0, w1, w2, w3
  .irp word, \w3, \w2, \w1, \w0
    .irp shift, 24,16,8,0
      ldi r26, (\word >> \shift) & 0xff
      push r26
    .endr
  .endr
.endm

// void (uint8_t* out r24, uint8_t outLength r22, const uint8_t* chain r20, const uint8_t* block r18,
//       uint8_t length r16, const LastRow& row r14)
.macro compression name, set_t, schedule:vararg
  flash_table \name\()_schedule
  .irp word, \schedule
    .byte 4 * \word
  .endr
  .set rounds, (. - \name\()_schedule) / 16

  routine \name
    ldi r30, lo8(\name\()_schedule)
    ldi r31, hi8(\name\()_schedule)
    ldi ROUNDS, rounds
    \set_t
    jmp canseal_blake_compress
  end_routine \name
.endm

compression canseal_blake2s_compress, set, CANSEAL_BLAKE2S_SCHEDULE
compression canseal_blake3_compress, clt, CANSEAL_BLAKE3_SCHEDULE

.section .text.canseal_blake_compress, "ax", @progbits
canseal_blake_compress:
  save_registers
  mov r17, r16                         // becomes BLOCK_BYTES
  rjmp .Lpad
.Lpad_byte:
  push r1
  inc r17
.Lpad:
  ldi r26, 3
  and r26, r17
  brne .Lpad_byte

  movw r26, r18
  add r26, r16
  adc r27, r1
  rjmp .Lcopy
.Lcopy_byte:
  ld r0, -X
  push r0
.Lcopy:
  cpse r26, r18
  rjmp .Lcopy_byte

  push_bytes 14, 16
  push_constant_row CANSEAL_BLAKE_IV_LOW
  push_bytes 20, 32
  read_stack_pointer 28
  adiw r28, 1
  .irp argument, 24,25,20,21,22
    push \argument
  .endr

  mov BLOCK_BYTES, r17
  movw BLOCK, r28
  subi BLOCK, lo8(-64)
  sbci BLOCK+1, hi8(-64)
  ldi SIXTEEN, 16
  clr ZERO
.Lround:
  mix 0, 4, 8, 12
  mix 1, 5, 9, 13
  mix 2, 6, 10, 14
  mix 3, 7, 11, 15
  mix 0, 5, 10, 15
  mix 1, 6, 11, 12
  mix 2, 7, 8, 13
  mix 3, 4, 9, 14
  dec ROUNDS
  breq .Lrounds_done
  rjmp .Lround

.Lrounds_done:
  .irp argument, 20,27,26,31,30        // outLength, chain, out
    pop \argument
  .endr
  movw r24, r28
.Lfold:
  ldd r18, Y+32
  ld r0, Y+
  eor r18, r0
  brtc .Lwrite
  ld r0, X+
  eor r18, r0
.Lwrite:
  st Z+, r18
  dec r20
  brne .Lfold

  movw r26, r24
  subi BLOCK_BYTES, -64
.Lwipe:
  each 4, st X+, ZERO
  each 4, pop r0
  subi BLOCK_BYTES, 4
  brne .Lwipe
  clear_and_return 18

// G. It leaves both B and D three bytes from their order.
.Lmix:
  add_message_word
  word_op add, adc, IN_ORDER(A), SPLIT_B
  word_op eor, eor, IN_ORDER(D), IN_ORDER(A)
  word_op add, adc, IN_ORDER(C), RIGHT_16(D)
  word_op eor, eor, SPLIT_B, IN_ORDER(C)

  // >>> 12 is four bits left by multiplication, then two bytes.
  .irp byte, 0,2
    mul B+\byte, SIXTEEN
    movw B+\byte, r0
  .endr
  .irp odd, 0,1
    mul ODD_BYTES+\odd, SIXTEEN
    or B+2*\odd+1, r0
    or B+2-2*\odd, r1
  .endr

  add_message_word
  word_op add, adc, IN_ORDER(A), RIGHT_16(B)
  word_op eor, eor, RIGHT_16(D), IN_ORDER(A)
  word_op add, adc, IN_ORDER(C), RIGHT_24(D)
  word_op eor, eor, RIGHT_16(B), IN_ORDER(C)

  // >>> 7 is one bit left, then a byte right.
  lsl B
  each 3, rol B+1+i
  adc B, ZERO
  ret
end_routine canseal_blake_compress

#endif
