// SipHash-2-4 for 8-bit AVR. The register plan is in siphash_avr_rounds.inc, and the declarations
// in siphash_steps.h. Branches depend on lengths alone.
//
// Between blocks, bytes of v2 go on the stack to make room for pointers. Above them lies a frame of
// three bytes: the address of the State or the Blocks, and a payload's length.
#include "../common/avr_kernels.h"

#if CANSEAL_AVR_KERNELS
#include "siphash_avr_rounds.inc"

.equ WORD_BYTES, 8
.equ NONCE_BYTES, 12
.equ STATE_BYTES, 16
.equ PRESENT, 8     // in Blocks
.equ FOLLOWING, 10
.equ FRAME_BYTES, 3
.equ SPILL_BYTES, 6  // the deepest that a secret lies below the frame
.equ TEMP, 28

.macro enter
  save_registers
  push r18
  push r23
  push r22
.endm

// Z holds the stack pointer, `spilled` bytes below the frame. Loads the frame's address into it.
.macro follow_frame spilled
  ldd TEMP, Z+\spilled+1
  ldd r31, Z+\spilled+2
  mov r30, TEMP
.endm

#define XOR_BLOCK(WORD, pointer) each 8, xor_next WORD(i), pointer
.macro xor_next register, pointer
  ld TEMP, \pointer+
  eor \register, TEMP
.endm

flash_table canseal_siphash_constants
  .ascii "uespemos", "modnarod", "arenegyl", "setybdet"  // each word with its low byte first

// void (Words& r24, const uint8_t* key r22)
routine canseal_siphash_set_key
  ldi r30, lo8(canseal_siphash_constants)
  ldi r31, hi8(canseal_siphash_constants)
  push r28
  push r29
  movw r28, r24
  movw r26, r22
  ldi r22, 2*WORD_BYTES
1:
  ld r18, X+
  lpm r0, Z
  eor r0, r18
  st Y+, r0
  adiw r30, 2*WORD_BYTES
  lpm r0, Z
  eor r0, r18
  std Y+2*WORD_BYTES-1, r0
  sbiw r30, 2*WORD_BYTES-1
  dec r22
  brne 1b
  pop r29
  pop r28

  // v0 += v1 and v1 = (v1 <<< 13) ^ v0, a byte at a time. r22 keeps the carry, r19 the previous
  // byte of v1, and r20 the high bits of the one before that.
  movw r30, r24
  ldi r23, 32
  ldd r19, Z+2*WORD_BYTES-2
  mul r19, r23
  ldd r19, Z+2*WORD_BYTES-1
  ldi r24, WORD_BYTES
2:
  mov r20, r1
  mul r19, r23
  or r20, r0
  ld r18, Z
  ldd r19, Z+WORD_BYTES
  lsr r22
  adc r18, r19
  rol r22
  eor r20, r18
  std Z+WORD_BYTES, r20
  st Z+, r18
  dec r24
  brne 2b
  clear_scratch 18,20,22
  ret
end_routine canseal_siphash_set_key

// Finalises, writes the tag and returns to the caller of a routine that began with `enter`.
.section .text.canseal_siphash_leave, "ax", @progbits
siphash_leave:
  com V2(0)
  call siphash_rounds
  call siphash_rounds
  XOR_WORD(V3, V0)
  XOR_WORD(V3, V1)
  XOR_WORD(V3, V2)
  clr r1
  read_stack_pointer 30
  st Z, r1
  each SPILL_BYTES-1, st -Z, r1
  each FRAME_BYTES, pop r0
  restore_registers
  movw r26, r16
  mov r0, r14
  .irp byte, 0,1,2,3,4,5,6
    st X+, V3(\byte)
    dec r0
    breq 1f
  .endr
  st X, V3(7)
1:
  clear_scratch 18,20,22,24
  ret

.macro spill_for_state
  push TEMP
  push r30
  push r31
  read_stack_pointer 30
.endm

// void (const Words& r24, State& r22, const uint8_t* payload r20, uint8_t length r18,
//       uint8_t* tag r16, uint8_t tagLength r14)
routine canseal_siphash_finish
  enter
  // The second block ends with the payload, or with a shorter one, zeros and the message's length.
  movw r30, r22
  movw r26, r20
  .irp register, 2,3,4
    clr \register
  .endr
  ldi r19, NONCE_BYTES
  add r19, r18
  .set byte, NONCE_BYTES
  .irp register, 2,3,4,19
    dec r18
    sbrs r18, 7
    ld \register, X+
    std Z+byte, \register
    .set byte, byte + 1
  .endr
  movw r26, r22
  movw r30, r24
  call siphash_first_rounds

  spill_for_state
  follow_frame 3
  XOR_BLOCK(V0, Z)
  XOR_BLOCK(V3, Z)
  pop r31
  pop r30
  pop TEMP
  call siphash_rounds

  spill_for_state
  ldd TEMP, Z+3+FRAME_BYTES
  bst TEMP, 2
  follow_frame 3
  adiw r30, WORD_BYTES
  XOR_BLOCK(V0, Z)
  clr TEMP
  each STATE_BYTES, st -Z, TEMP
  pop r31
  pop r30
  brtc 1f
  // Four bytes of payload leave the length a block of its own.
  ldi TEMP, STATE_BYTES
  eor V3(7), TEMP
  pop TEMP
  call siphash_rounds
  push TEMP
  ldi TEMP, STATE_BYTES
  eor V0(7), TEMP
1:
  pop TEMP
  jmp siphash_leave
end_routine canseal_siphash_finish

// Notes in the Blocks at Z that X is the present block, with Y to follow. The Z flag says that
// none does, and then X becomes the last.
.macro note_place
  brne .Lwhole\@
  movw r26, r30
.Lwhole\@:
  each 4, std Z+PRESENT+i, 26+i
.endm

// void (const Words& r24, Blocks& r22, const uint8_t* message r20, size_t wholeBlocks r18,
//       uint8_t* tag r16, uint8_t tagLength r14)
routine canseal_siphash_run
  enter
  movw r30, r22
  movw r26, r20
  movw r28, r18
  sbiw r28, 0
  note_place
  movw r30, r24
  call siphash_first_rounds
1:
  each SPILL_BYTES, push 26+i
  read_stack_pointer 30
  follow_frame SPILL_BYTES
  each 2, ldd 26+i, Z+PRESENT+i
  XOR_BLOCK(V0, X)
  each 2, ldd 28+i, Z+FOLLOWING+i
  sbiw r28, 1  // nothing before the second BRCS changes its carry
  brcs 2f
  note_place
  XOR_BLOCK(V3, X)
2:
  each SPILL_BYTES, pop 31-i
  brcs 3f
  call siphash_rounds
  rjmp 1b
3:
  jmp siphash_leave
end_routine canseal_siphash_run

#endif
