// Chaskey-12 for 8-bit AVR. The declarations are in chaskey_steps.h. Branches depend on lengths
// alone, and no secret touches the stack.
//
// The four words and a spare take five groups of four registers. A rotation by 5 or 13 is a MUL by
// 32 for each byte, XORed into a copy of v0. That moves v0, v1 and v3 from group to group, and
// after two rounds they are home. Rotations by whole bytes are a choice of registers.
#include "../common/avr_kernels.h"

#if CANSEAL_AVR_KERNELS
#include "../common/avr_kernel_macros.inc"

.equ HOME0, 2
.equ HOME1, 6
.equ HOME2, 10
.equ SPARE, 18
.equ HOME3, 22
.equ TIMES32, 26
.equ ROUNDS, 27

// ROUNDS counts up in twos. From an even number it meets zero, which stops the last round as soon
// as v0 is known.
.equ ONLY_V0, -12
.equ ALL_WORDS, ONLY_V0 + 1

.equ BLOCK_BYTES, 16
.equ SUBKEY, 16  // in a Whitening
.equ PADDED, 32  // in a Key

// Byte i of a word that lies in `group`, rotated left by `bytes`.
#define BYTE(group, bytes, i) ((group)+(((i)-(bytes))&3))
// Byte i of the state between permutations: v1 is rotated by a byte.
#define STATE(i) BYTE(HOME0+((i)&12)+((i)/12)*(HOME3-HOME0-12),((i)/4==1)&1,i)

.macro add_word to, to_bytes, from, from_bytes
  add BYTE(\to,\to_bytes,0), BYTE(\from,\from_bytes,0)
  each 3, adc BYTE(\to,\to_bytes,i+1), BYTE(\from,\from_bytes,i+1)
.endm

// `to` ^= `from`, rotated left by `bytes` and 5 bits.
.macro xor_rotated_5 to, from, bytes
  .irp byte, 0,1,2,3
    mul BYTE(\from,\bytes,\byte), TIMES32
    eor \to+\byte, r0
    eor \to+((\byte+1)&3), r1
  .endr
.endm

// The additions that give the round's v0, in `free`. The first sum stays in `v0`.
.macro begin_round v0, v1, v2_bytes, v3, free
  add_word \v0, 0, \v1, 1
  movw \free, \v0+2
  movw \free+2, \v0
  add_word HOME2, \v2_bytes, \v3, 0
  each 4, eor BYTE(\v3,1,i), BYTE(HOME2,\v2_bytes,i)
  add_word \free, 0, \v3, 1
.endm

// Leaves v0 in `v1`, v1 in `v0` and v3 in `free`.
.macro end_round v0, v1, v2_bytes, v3, free
  xor_rotated_5 \v0, \v1, 1
  each 2, movw \v1+2*i, \free+2*i
  xor_rotated_5 \free, \v3, 2
  add_word HOME2, \v2_bytes, \v0, 0
  bst \v0, 0
  each 4, ror \v0+3-i
  bld \v0+3, 7
  each 4, eor BYTE(\v0,1,i), BYTE(HOME2,\v2_bytes,i)
.endm

// Takes ONLY_V0 or ALL_WORDS in ROUNDS. Destroys r0, r1, X and the spare group.
.section .text.canseal_chaskey_permute, "ax", @progbits
chaskey_permute:
  ldi TIMES32, 32
1:
  begin_round HOME0, HOME1, 0, HOME3, SPARE
  end_round HOME0, HOME1, 0, HOME3, SPARE
  begin_round HOME1, HOME0, 2, SPARE, HOME3
  subi ROUNDS, -2
  breq 2f
  end_round HOME1, HOME0, 2, SPARE, HOME3
  sbrc ROUNDS, 7
  rjmp 1b
  ret
2:
  each 2, movw HOME0+2*i, HOME3+2*i
  ret

// r20 = 2 * r20 + `carry`, which becomes the bit shifted out. Stores a byte of a Whitening.
.macro double_byte carry, whitening
  lsl r20
  eor r20, \carry
  clr \carry
  rol \carry
  std Z+\whitening+SUBKEY, r20
  mov r0, r20
  eor r0, r21
  std Z+\whitening, r0
.endm

// void (Key& r24, const uint8_t* bytes r22)
routine canseal_chaskey_set_key
  movw r30, r22
  ldd r20, Z+BLOCK_BYTES-1
  .irp carry, 18,19
    lsl r20
    sbc \carry, \carry
    andi \carry, 0x87
  .endr
  movw r26, r22
  movw r30, r24
  ldi r22, BLOCK_BYTES
1:
  ld r21, X+
  mov r20, r21
  double_byte 18, 0
  double_byte 19, PADDED
  adiw r30, 1
  dec r22
  brne 1b
  clear_scratch 18,20
  ret
end_routine canseal_chaskey_set_key

// void (const Key& r24, State& r22, const uint8_t* payload r20, uint8_t length r18,
//       uint8_t* tag r16, uint8_t tagLength r14)
routine canseal_chaskey_finish
  each 12, push 2+i
  movw r30, r24
  sbrs r18, 2
  adiw r30, PADDED
  movw r26, r22
  .irp byte, 0,1,2,3,4,5,6,7,8,9,10,11
    ld STATE(\byte), X
    st X+, r1
    ld r0, Z+
    eor STATE(\byte), r0
  .endr
  movw r26, r20
  clr r0
  clear_pairs HOME3, HOME3+2
  .irp byte, 0,1,2,3
    subi r18, 1  // borrows once, where the padding goes
    sbrs r18, 7
    ld HOME3+\byte, X+
    adc HOME3+\byte, r1
    ld r0, Z+
    eor HOME3+\byte, r0
  .endr
  ldi ROUNDS, 4
  cp ROUNDS, r14
  ldi ROUNDS, ONLY_V0
  adc ROUNDS, r1
  call chaskey_permute

  movw r26, r16
  mov r18, r14
1:
  .irp byte, 0,1,2,3
    ld r0, Z+
    eor r0, STATE(\byte)
    st X+, r0
    dec r18
    breq 2f
  .endr
  each 4, mov STATE(i), STATE(4+i)
  rjmp 1b
2:
  clear_scratch 18,20,22,24
  each 12, pop 13-i
  ret
end_routine canseal_chaskey_finish

.equ LEFT, 14     // bytes of the message, with r15
.equ MESSAGE, 28

// Takes in byte `index` of the last block, or leaves for its padding if the message has ended.
.macro absorb_or_leave index
  dec LEFT
  brmi .Lpad\index
  ld r0, Y+
  eor STATE(\index), r0
.endm

.macro pad index
.Lpad\index:
  eor STATE(\index), r18
  rjmp .Labsorbed
.endm

// void (const Key& r24, const uint8_t* message r22, size_t length r20, uint8_t* tag r18,
//       uint8_t tagLength r16)
routine canseal_chaskey_authenticate
  save_registers last=15
  push r18
  push r19
  movw MESSAGE, r22
  movw LEFT, r20
  movw r30, r24
  subi r20, 1
  sbci r21, 0
  brcs 1f
  com r20
  andi r20, BLOCK_BYTES-1
  breq 2f
1:
  adiw r30, PADDED
2:
  each BLOCK_BYTES, ld STATE(i), Z+
  rcall .Lcompare_left
  brsh .Llast_block
  rcall .Ladd_subkey  // leaves the key alone
3:
  movw r26, MESSAGE
  rcall .Ladd_block
  movw MESSAGE, r26
  rcall .Lpermute
  ldi r18, BLOCK_BYTES
  sub LEFT, r18
  sbc LEFT+1, r1
  rcall .Lcompare_left
  brlo 3b
  rcall .Ladd_subkey

.Llast_block:
  ldi r18, 1
  // In halves, to keep each branch within reach of its padding.
  .irp index, 0,1,2,3,4,5,6,7
    absorb_or_leave \index
  .endr
  rjmp 4f
  .irp index, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    pad \index
  .endr
4:
  .irp index, 8,9,10,11,12,13,14,15
    absorb_or_leave \index
  .endr
.Labsorbed:
  rcall .Lpermute
  rcall .Ladd_subkey
  pop r27
  pop r26
  mov r18, r16
  .irp byte, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14
    st X+, STATE(\byte)
    dec r18
    breq 5f
  .endr
  st X, STATE(15)
5:
  clear_and_return "18,20,22,24", last=15

// Sets the carry if more than a block is left.
.Lcompare_left:
  ldi r18, BLOCK_BYTES
  cp r18, LEFT
  cpc r1, LEFT+1
  ret

.Lpermute:
  ldi ROUNDS, ALL_WORDS
  call chaskey_permute
  clr r1
  ret

.Ladd_subkey:
  movw r26, r30
.Ladd_block:
  .irp byte, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    ld r0, X+
    eor STATE(\byte), r0
  .endr
  ret
end_routine canseal_chaskey_authenticate

#endif
