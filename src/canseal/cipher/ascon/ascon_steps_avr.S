// The steps of the Ascon variants for 8-bit AVR. The register plan is in ascon_avr_macros.inc, and
// the variants are listed at the end.
//
// The State keeps the kernel's inverted rows from one step to the next. XOR into a row does not
// mind that; only what is copied in (key, nonce, ciphertext) or out (ciphertext, tag) is inverted.
// Branches depend on lengths alone.
#include "../common/avr_kernels.h"

#if CANSEAL_AVR_KERNELS
#include "ascon_avr_mode_macros.inc"

.equ NONCE_BYTES, 16

// void (State& r24, const uint8_t* key r22, const uint8_t* nonce r20)
.macro start_routine name, initial_value:vararg
  routine \name
    enter
    push_pair 22

    movw r30, r20
    each NONCE_BYTES, set_byte ROW_3+i, BANK_A+7
    movw r30, r22
    each KEY_BYTES, set_byte ROW_3-KEY_BYTES+i, BANK_A+7
    .set i, 0
    .irp byte, \initial_value
      ldi BANK_A+(i^BYTE_ORDER), lo8(~(\byte))
      .set i, i + 1
    .endr

    ldi TEMP, FIRST_OF_12
    run_rounds

    store ROW_0, BANK_A
    pop_pair 30
    each KEY_BYTES, add_byte STATE_BYTES-KEY_BYTES+i, BANK_A
    store ROW_1, PAIR_1, 2
    store ROW_2, PAIR_2, 2
    store ROW_3, BANK_B
    store ROW_4, BANK_C
    leave
  end_routine \name
.endm

// Z walks up a little-endian rate, and down each row of a big-endian one.
.macro read_rate register
  .if BYTE_ORDER == LITTLE_ENDIAN
    ld \register, Z
  .else
    ld \register, -Z
  .endif
.endm

.macro write_rate register
  .if BYTE_ORDER == LITTLE_ENDIAN
    st Z+, \register
  .else
    st Z, \register
  .endif
.endm

// Each of these takes one byte from X through the rate at Z and, if it has an output, on to Y.
.macro absorb_byte
  ld r22, X+
  read_rate r23
  eor r23, r22
  write_rate r23
.endm

.macro encrypt_byte
  absorb_byte
  com r23
  st Y+, r23
.endm

.macro decrypt_byte
  ld r22, X+
  com r22
  read_rate r23
  write_rate r22
  eor r23, r22
  st Y+, r23
.endm

.macro repeat counter, step
.Lrepeat\@:
  \step
  dec \counter
  brne .Lrepeat\@
.endm

.macro repeat_times count, step
  ldi r22, \count
  mov r0, r22
  repeat r0, \step
.endm

.macro first_of_two_rows step
  repeat_times 8, \step
  adiw r30, ROW_2
.endm

// Applies `step` to `length` bytes, permutes after each full block and pads the last.
// The State's address is in r24 before and after.
.macro duplex step, length, next_block
  // How many bytes Z walks without a jump.
  .if BYTE_ORDER == LITTLE_ENDIAN
    .set stretch, RATE_BYTES
  .else
    .set stretch, 8
  .endif

  rjmp .Lnext\@
.Lblock\@:
  .if stretch < RATE_BYTES
    first_of_two_rows \step
  .endif
  repeat_times stretch, \step
  push_pair \length
  push_pair 26
  call \next_block
  pop_pair 26
  pop_pair \length
.Lnext\@:
  movw r30, r24
  .if BYTE_ORDER == BIG_ENDIAN
    adiw r30, ROW_1
  .endif
  subi \length, RATE_BYTES
  sbci \length+1, 0
  brsh .Lblock\@

  .if stretch < RATE_BYTES
    sbrs \length, 3
    rjmp .Lrest\@
    first_of_two_rows \step
  .endif
.Lrest\@:
  andi \length, stretch-1
  breq .Lpad\@
  repeat \length, \step
.Lpad\@:
  read_rate r22
  flip_bit r22, 0^BYTE_ORDER, r23
  st Z, r22
.endm

.macro flip_bit register, bit, spare
  .if (\bit) == 7
    subi \register, 0x80               // on the top bit, the same as XOR
  .else
    ldi \spare, 1 << (\bit)
    eor \register, \spare
  .endif
.endm

// void (State& r24, const uint8_t* associated r22, size_t length r20)
.macro absorb_routine name, next_block
  routine \name
    cp r20, r1
    cpc r21, r1
    breq .Lseparate\@
    movw r26, r22
    duplex absorb_byte, 20, \next_block
    call \next_block
.Lseparate\@:
    locate STATE_BYTES-1
    movw r30, r24
    ldd r22, Z+place
    flip_bit r22, 7^BYTE_ORDER, r23
    std Z+place, r22
    clr r22
    ret
  end_routine \name
.endm

// State& (State& r24, const uint8_t* in r22, uint8_t* out r20, size_t length r18)
.macro payload_routine name, step, next_block
  routine \name
    push_pair 28
    movw r26, r22
    movw r28, r20
    duplex \step, 18, \next_block
    pop_pair 28
    ret
  end_routine \name
.endm

// void (State& r24, const uint8_t* key r22, uint8_t* tag r20, uint8_t tagLength r18)
.macro finish_routine name
  routine \name
    enter_finish

    movw r30, r22
    load BANK_A, ROW_0
    load PAIR_1, ROW_1, 2
    load PAIR_2, ROW_2, 2
    load BANK_B, ROW_3
    each KEY_BYTES, add_byte RATE_BYTES+i, BANK_C
    load BANK_C, ROW_4
    permute_to_tag
  end_routine \name
.endm

// The initial value is given byte by byte, in the variant's own order.
.macro variant name, byte_order, key_bytes, rate_bytes, block_rounds, initial_value:vararg
  .set BYTE_ORDER, \byte_order
  .set KEY_BYTES, \key_bytes
  .set RATE_BYTES, \rate_bytes
  start_routine \name\()_start, \initial_value
  next_block_routine \name\()_next_block, \block_rounds
  absorb_routine \name\()_absorb, \name\()_next_block
  payload_routine \name\()_encrypt, encrypt_byte, \name\()_next_block
  payload_routine \name\()_decrypt, decrypt_byte, \name\()_next_block
  finish_routine \name\()_finish
.endm

variant canseal_ascon_aead128, LITTLE_ENDIAN, 16, 16, 8, 0x01,0x00,0x8c,0x80,0x00,0x10,0x00,0x00
variant canseal_ascon_128,     BIG_ENDIAN,    16,  8, 6, 0x80,0x40,0x0c,0x06,0x00,0x00,0x00,0x00
variant canseal_ascon_128a,    BIG_ENDIAN,    16, 16, 8, 0x80,0x80,0x0c,0x08,0x00,0x00,0x00,0x00
variant canseal_ascon_80pq,    BIG_ENDIAN,    20,  8, 6, 0xa0,0x40,0x0c,0x06

#endif
