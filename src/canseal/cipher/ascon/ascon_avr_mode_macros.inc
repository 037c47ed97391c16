// What the keyed modes of Ascon share: bytes into the state, and a tag out of it. A mode sets
// BYTE_ORDER and KEY_BYTES before it uses these.
#include "ascon_avr_macros.inc"

.equ TAG_BYTES, 16
.equ FIRST_OF_12, END_CONSTANT + 12 * CONSTANT_STEP

// XOR with one of these turns a variant's number for a byte into its offset in the State, and its
// number for a bit of a byte into the AVR's.
.equ LITTLE_ENDIAN, 0
.equ BIG_ENDIAN, 7

.equ IN_MEMORY, -1

// Sets `place` to the offset of the variant's byte `index`, and `holder` to its register.
.macro locate index
  .set place, (\index) ^ BYTE_ORDER
  .if place < ROW_1
    .set holder, BANK_A + place
  .elseif place < ROW_1+2
    .set holder, PAIR_1 + place - ROW_1
  .elseif place >= ROW_4
    .set holder, BANK_C + place - ROW_4
  .elseif place >= ROW_3
    .set holder, BANK_B + place - ROW_3
  .elseif place == ROW_2 || place == ROW_2+1
    .set holder, PAIR_2 + place - ROW_2
  .else
    .set holder, IN_MEMORY
  .endif
.endm

.macro read_as_held register
  ld \register, Z+
  .if place < ROW_2 || place >= ROW_3
    com \register
  .endif
.endm

// Copies the next byte at Z into the state.
.macro set_byte index, spare
  locate \index
  .if holder == IN_MEMORY
    read_as_held \spare
    std Y+place, \spare
  .else
    read_as_held holder
  .endif
.endm

// XORs the next byte at Z into the state.
.macro add_byte index, spare_pair
  locate \index
  ld \spare_pair, Z+
  .if holder == IN_MEMORY
    ldd \spare_pair+1, Y+place
    eor \spare_pair, \spare_pair+1
    std Y+place, \spare_pair
  .else
    eor holder, \spare_pair
  .endif
.endm

// State* (State& r24): the rounds that follow a block.
.macro next_block_routine name, rounds
  routine \name
    enter
    load_state
    ldi TEMP, END_CONSTANT + \rounds * CONSTANT_STEP
    run_rounds
    store_state
    leave
  end_routine \name
.endm

// The last round's S-box for x3 alone, which is all that a tag of up to 8 bytes shows. Leaves the
// given bytes of y3 in BANK_B, no longer inverted: y3 = x1 ^ x2 ^ (x0 & ~(x3 ^ x4)) in terms of the
// rows as they are held.
.macro substitute_x3 bytes:vararg
  eor PAIR_2, TEMP
  .irp byte, \bytes
    eor BANK_B+\byte, BANK_C+\byte
    com BANK_B+\byte
    and BANK_B+\byte, BANK_A+\byte
    .irp row, ROW_1, ROW_2
      locate ((\row+\byte)^BYTE_ORDER)
      .if holder == IN_MEMORY
        ldd TEMP, Y+place
        eor BANK_B+\byte, TEMP
      .else
        eor BANK_B+\byte, holder
      .endif
    .endr
  .endr
.endm

// diffuse_x3 for bytes 5 to 7 alone: a frame's tag in a big-endian variant. They depend on bytes
// 5 to 7 and 0 to 2.
.macro diffuse_top_of_x3 spare_pair
  movw \spare_pair, BANK_B+6
  lsr BANK_B+2
  .irp register, BANK_B+1, BANK_B, \spare_pair+1, \spare_pair
    ror \register
  .endr
  eor BANK_B+5, \spare_pair+1          // y3 >>> 17
  each 2, eor BANK_B+6+i, BANK_B+i
  .irp register, BANK_B+1, BANK_B, \spare_pair+1, \spare_pair
    ror \register
  .endr
  each 2, eor BANK_B+5+i, \spare_pair+i  // y3 >>> 10
  eor BANK_B+7, BANK_B
.endm

// Points X at the tag, and Z at the key bytes that mask it.
.macro pop_tag_and_key
  pop_pair 26
  pop_pair 30
  .if KEY_BYTES > TAG_BYTES
    adiw r30, KEY_BYTES-TAG_BYTES
  .endif
.endm

.macro write_tag_byte index
  add_byte ROW_3+\index, 0
  st X+, holder
.endm

// Writes at most `count` bytes of the tag, and goes to `done` if `remaining` runs out sooner.
.macro write_tag first, count, remaining, done
  write_tag_byte \first
  .set i, 1
  .rept \count-1
    dec \remaining
    breq \done
    write_tag_byte \first+i
    .set i, i + 1
  .endr
.endm

.macro wipe_and_leave
  clr r1
  each STATE_BYTES, std Y+i, r1
  leave
.endm

// Opens a void (State& r24, const uint8_t* key r22, uint8_t* tag r20, uint8_t tagLength r18).
.macro enter_finish
  enter
  push_pair 22
  push_pair 20
  push r18
.endm

// Closes it, with the state in registers: twelve rounds, then x3 and x4 under the key as the tag.
.macro permute_to_tag
  ldi TEMP, FIRST_OF_12
  call canseal_ascon_rounds

  pop TEMP+1
  .if BYTE_ORDER == BIG_ENDIAN
    cpi TEMP+1, 3+1
    brlo .Lframe_tag\@
    rjmp .Lother_tag\@
.Lframe_tag\@:
    substitute_x3 0,1,2,5,6,7
    diffuse_top_of_x3 BANK_C
    mov r18, TEMP+1
    pop_tag_and_key
    write_tag 0, 3, r18, .Lframe_tag_written\@
.Lframe_tag_written\@:
    rjmp .Lwipe\@
  .endif

.Lother_tag\@:
  cpi TEMP+1, 8+1
  brlo .Lshort_tag\@
  rjmp .Llong_tag\@

.Lshort_tag\@:
  substitute_x3 0,1,2,3,4,5,6,7
  diffuse_x3 BANK_B, BANK_C, TEMP
  mov r18, TEMP+1
  pop_tag_and_key
  write_tag 0, 8, r18, .Lwipe\@

.Lwipe\@:
  wipe_and_leave

.Llong_tag\@:
  push TEMP+1
  call canseal_ascon_rounds
  invert_row BANK_B
  invert_row BANK_C
  pop r18
  pop_tag_and_key
  each 8, write_tag_byte i
  subi r18, 8
  write_tag 8, 8, r18, .Lwritten\@
.Lwritten\@:
  rjmp .Lwipe\@
.endm
