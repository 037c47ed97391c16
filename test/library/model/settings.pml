// A run's scenario, planted fault and bound. They come from the environment rather than from -D,
// because compiling a verifier takes longer than most of the searches.

#define SWITCHES(each) \
  each(REVOCATION) each(LATE_REVOCATION) each(BACKUP) \
  each(START_REPEATS_COUNTERS) each(REQUESTS_UNDER_BOTH_KEYS) each(REQUEST_SURVIVES_USE) \
  each(TRUST_OUTLIVES_START) each(ORDERS_OUTLIVE_START) each(ORDERS_MOVE_BACK) \
  each(RETIRE_KEEPS_COUNTER) each(INBOX_KEEPS_OLD_KEY) each(OUTBOX_KEEPS_OLD_KEY) \
  each(FIRST_BYTE_NOT_LAST) each(USE_BEFORE_ALL_LOADED) each(RETIRE_BEFORE_ALL_USE) \
  each(LOAD_REPEATED_AFTER_USE) each(LEAKED_KEY_IS_KEPT) each(NO_SECOND_QUERY) \
  each(STRAYS_ARE_LEFT)

// If any of these is set, only those that are set count. The last guards the model's own bound.
#define GUARANTEES(each) \
  each(G1_FRESH_NONCES) each(G2_IN_ORDER) each(K2_KEEPS_RUNNING) each(K2_DELIVERS) \
  each(K3_NO_READING) each(K3_NO_FORGING) each(K4_NO_CHANGE) each(K4_NO_WEAR) \
  each(ENOUGH_KEYS)

// Hidden variables are no part of a state. Outside this file they are scratch within one d_step.
#define DECLARE(name) hidden byte name;
SWITCHES(DECLARE)
GUARANTEES(DECLARE)
hidden byte checksAll, thiefKeys;

// How many messages the sender may seal while the faults last.
hidden byte MESSAGES;
#define MOST_MESSAGES 4

#define READ(name) name = getenv(#name) != NULL;
#define NOT_SET(name) && !name
c_code {
  void readEnvironment(void) {
    SWITCHES(READ)
    GUARANTEES(READ)
    MESSAGES = atoi(getenv("MESSAGES"));
  }
}

inline applySettings() {
  assert(MESSAGES <= MOST_MESSAGES);
  checksAll = true GUARANTEES(NOT_SET);
  // In a late revocation the stolen node was a member when the rotation began, and has key 1 too.
  thiefKeys = (LATE_REVOCATION -> 3 : REVOCATION)
}

inline require(guarantee, holds) {
  if
  :: (checksAll || guarantee) && !(holds) -> assert(!(checksAll || guarantee))
  :: else
  fi
}
