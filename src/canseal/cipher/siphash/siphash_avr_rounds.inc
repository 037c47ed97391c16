// SipHash's rounds for 8-bit AVR, with the state in all 32 registers.
//
// v0 is r2..r9, v1 r10..r17, v3 r18..r25, and v2 r26..r31, r0 and r1. A rotation by whole bytes is
// a choice of registers, which v0_bytes to v3_bytes track. Two rounds bring every word home but v3,
// which the next two begin by moving. Bits rotate through the T flag, which needs no register.
#include "../common/avr_kernel_macros.inc"

#define BYTE(first, bytes, i) (((first)+(((i)-(bytes))&7))&31)
#define V0(i) BYTE(2,v0_bytes,i)
#define V1(i) BYTE(10,v1_bytes,i)
#define V2(i) BYTE(26,v2_bytes,i)
#define V3(i) BYTE(18,v3_bytes,i)

// Says by how many bytes each word is rotated left.
.macro layout v0, v1, v2, v3
  .set v0_bytes, \v0
  .set v1_bytes, \v1
  .set v2_bytes, \v2
  .set v3_bytes, \v3
.endm

#define ADD_WORD(TO, FROM) add TO(0), FROM(0) $ each 7, adc TO(i+1), FROM(i+1)
#define XOR_WORD(TO, FROM) each 8, eor TO(i), FROM(i)
#define ROTATE_RIGHT(WORD) bst WORD(0), 0 $ each 8, ror WORD(7-i) $ bld WORD(7), 7
#define ROTATE_LEFT(WORD) bst WORD(7), 7 $ each 8, rol WORD(i) $ bld WORD(0), 0

// v0 += v1, v1 = (v1 <<< 13) ^ v0, v0 <<<= 32. A `spare` register makes it quicker.
.macro begin_round spare
  ADD_WORD(V0, V1)
  .ifb \spare
    .rept 3
      ROTATE_RIGHT(V1)
    .endr
  .else
    mov \spare, V1(0)
    .rept 3
      lsr \spare
      each 8, ror V1(7-i)
    .endr
  .endif
  .set v1_bytes, v1_bytes + 2
  XOR_WORD(V1, V0)
  .set v0_bytes, v0_bytes + 4
.endm

.macro end_round
  ADD_WORD(V2, V3)
  .set v3_bytes, v3_bytes + 2
  XOR_WORD(V3, V2)

  ADD_WORD(V0, V3)
  .rept 3
    ROTATE_RIGHT(V3)
  .endr
  .set v3_bytes, v3_bytes + 3
  XOR_WORD(V3, V0)

  ADD_WORD(V2, V1)
  ROTATE_LEFT(V1)
  .set v1_bytes, v1_bytes + 2
  XOR_WORD(V1, V2)
  .set v2_bytes, v2_bytes + 4
.endm

.section .text.canseal_siphash_rounds, "ax", @progbits

// Loads the key's words from Z, adds the block at X to v3, and runs the rest of two rounds.
siphash_first_rounds:
  layout 0, 2, 0, -2
  .irp byte, 0,1,2,3,4,5,6,7
    ldd V3(\byte), Z+24+\byte
    ld r0, X+
    eor V3(\byte), r0
  .endr
  each 8, ldd V0(i), Z+i
  each 8, ldd V1(i), Z+8+i
  ldd r0, Z+16+4
  push r0
  .irp byte, 0,1,2,3,6,7,5  // bytes 4 and 5 replace Z
    ldd V2(\byte), Z+16+\byte
  .endr
  pop V2(4)
  rjmp 1f

// Two rounds. Before and after, no word is rotated.
siphash_rounds:
  layout 0, 0, 0, 0
  push V3(6)
  push V3(7)
  each 3, movw V3(6-2*i), V3(4-2*i)
  .set v3_bytes, -2
  begin_round V3(6)
  pop V3(7)
  pop V3(6)
1:
  end_round
  begin_round
  end_round
  ret

.if (v0_bytes | v1_bytes | v2_bytes | v3_bytes) & 7
  .error "two rounds must bring every word home"
.endif
