// One stream: the sender's outbox, the receiver's inbox, and all that the bus has recorded of them.
// It follows src/canseal/node/inbound.h and fleet/handover.h.

// A message verifies only if it is less than this far ahead of the inbox.
#define WINDOW 2
#define HUGE_COUNTER 15

byte counter, sealKey;
bool futureRequestWaits;  // the sender holds a request for a challenge of the receiver's next start

byte inboxKey, inboxNext;
bool hasCounter, trusted;
#define mayMoveTo(key) ((key) == newerKey[RECEIVER] && (key) != inboxKey)

// For each key, the counters under which a frame has been recorded. `answers` are those to the
// receiver's present challenge, and `futureAnswers` those to every later one.
byte messages[KEYS], syncs[KEYS], answers[KEYS], futureAnswers[KEYS];
// The keys under which the present challenge has been recorded.
byte requests;

// Only the checks read these.
byte firstUnsealed, firstUndelivered;

// The thief can make any frame under a key that it holds, so a recording would add nothing.
inline record(frames) {
  frames = (thiefHas(sealKey) -> 0 : frames | BIT(counter))
}

#define senderAnswers(keys) (has(keys, sealKey) || (REQUESTS_UNDER_BOTH_KEYS && has(keys, olderKey[SENDER])))

// A recording can only help an attacker. So after every event the bus gets each request, sync and
// answer that the nodes could be brought to send.
inline recordControlFrames() {
  requests = requests | BIT(inboxKey) | BIT(newerKey[RECEIVER]);
  record(syncs[sealKey]);
  if
  :: senderAnswers(requests) -> record(answers[sealKey])
  :: else
  fi;
  if
  :: futureRequestWaits -> record(futureAnswers[sealKey])
  :: else
  fi;
  futureRequestWaits = senderAnswers(thiefKeys)
}

inline sendMessage() {
  require(G1_FRESH_NONCES, counter >= firstUnsealed);
  require(K3_NO_READING, !revoked(sealKey));
  printf("the sender seals message %d under key %d\n", counter, sealKey);
  record(messages[sealKey]);
  counter++;
  firstUnsealed = counter
}

inline moveOutbox() {
  futureRequestWaits = futureRequestWaits && REQUEST_SURVIVES_USE;
  sealKey = (OUTBOX_KEEPS_OLD_KEY -> sealKey : newerKey[SENDER])
}

// The real counter leaps to a new epoch. Only the order of counters matters here.
inline startOutbox() {
  counter = (START_REPEATS_COUNTERS -> 0 : counter);
  sealKey = (stage[SENDER] == LOADED -> olderKey[SENDER] : newerKey[SENDER]);
  futureRequestWaits = false
}

inline takeSync(isAnswer) {
  accepted = (frameKey == inboxKey && (hasCounter -> frameCounter >= inboxNext : isAnswer)) ||
             (mayMoveTo(frameKey) && (isAnswer || trusted));
  if
  :: accepted ->
    printf("the inbox takes counter %d under key %d (as an answer: %d)\n", frameCounter, frameKey, isAnswer);
    inboxKey = frameKey;
    inboxNext = frameCounter;
    hasCounter = true
  :: else
  fi
}

inline takeMessage() {
  accepted = hasCounter && frameCounter >= inboxNext && frameCounter < inboxNext + WINDOW &&
             (frameKey == inboxKey || (mayMoveTo(frameKey) && trusted));
  if
  :: accepted ->
    printf("the inbox delivers message %d under key %d\n", frameCounter, frameKey);
    require(G2_IN_ORDER, frameCounter >= firstUndelivered);
    inboxKey = frameKey;
    inboxNext = frameCounter + 1;
    firstUndelivered = inboxNext
  :: else
  fi
}

inline forgetCounter() {
  hasCounter = false;
  inboxNext = 0
}

inline retireInbox() {
  trusted = false;
  if
  :: inboxKey != newerKey[RECEIVER] && !RETIRE_KEEPS_COUNTER -> forgetCounter()
  :: else
  fi;
  inboxKey = (INBOX_KEEPS_OLD_KEY -> inboxKey : newerKey[RECEIVER])
}

// A second begin() keeps the inbox's key and counter. Either way there is a new challenge, so the
// answers to the last one are now plain syncs, and those that were made in advance fall due.
inline startInbox() {
  if
  :: powerFails -> inboxKey = olderKey[RECEIVER]; forgetCounter()
  :: !powerFails && stage[RECEIVER] == SETTLED -> retireInbox()
  :: else
  fi;
  for (place : 0 .. KEYS - 1) {
    answers[place] = futureAnswers[place]
  }
  requests = 0;
  trusted = TRUST_OUTLIVES_START && stage[RECEIVER] != SETTLED
}

// A frame under any other key fails to verify, and changes nothing.
#define busHas(key) (syncs[key] != 0 || thiefHas(key))
inline pickKey() {
  if
  :: busHas(inboxKey) -> frameKey = inboxKey
  :: mayMoveTo(newerKey[RECEIVER]) && busHas(newerKey[RECEIVER]) -> frameKey = newerKey[RECEIVER]
  fi
}

inline pickCounter(frames) {
  if
  :: has(frames, 0) -> frameCounter = 0
  :: has(frames, 1) -> frameCounter = 1
  :: has(frames, 2) -> frameCounter = 2
  :: has(frames, 3) -> frameCounter = 3
  :: has(frames, 4) -> frameCounter = 4
  fi
}
