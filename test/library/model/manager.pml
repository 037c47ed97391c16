// `canseal rotate`. It follows host/canseal/rotation/group_rotation.py.

// The key file, beside settledKey. The phase is the step that may have been sent.
byte nextKey = NO_KEY, phase = LOAD;
#define nextGeneration generationOf[nextKey]

// The rest is lost when the manager dies. It is always waiting for one of these.
#define QUERYING 0
#define USING_STRAY 1
#define RETIRING_STRAY 2
#define QUERYING_AGAIN 3
#define LOADING 4
#define LOADING_AGAIN 5
#define LOADING_LATE 6
#define USING 7
#define RETIRING 8
#define BOTH (BIT(SENDER) | BIT(RECEIVER))

byte activity = QUERYING, awaited = BOTH, sentOrder;
// The members that have a receipt in this round, and what it says.
byte heard, heardStage[2], heardGeneration[2];
byte conflictGenerations, strayGenerations;

#define reports(member, wanted, generation) \
  (has(heard, member) && heardStage[member] == (wanted) && heardGeneration[member] == (generation))
#define membersAt(wanted, generation) (reports(SENDER, wanted, generation) | reports(RECEIVER, wanted, generation) << 1)
#define lacks(member) (has(heard, member) && heardGeneration[member] < nextGeneration)
#define lacking (lacks(SENDER) | lacks(RECEIVER) << 1)
#define loaded membersAt(LOADED, nextGeneration)
#define switched (membersAt(IN_USE, nextGeneration) | membersAt(SETTLED, nextGeneration))
#define larger(a, b) ((a) > (b) -> (a) : (b))
#define newestHeard larger(heardGeneration[SENDER], heardGeneration[RECEIVER])

inline forgetReceipt(member) {
  heard = heard & ~BIT(member);
  epochIsCurrent = epochIsCurrent & ~BIT(member);
  heardStage[member] = 0;
  heardGeneration[member] = 0
}

inline beginRound() {
  forgetReceipt(SENDER);
  forgetReceipt(RECEIVER);
  strayGenerations = 0;
  activity = QUERYING;
  sentOrder = 0;
  awaited = (finished -> 0 : BOTH)
}

inline runManagerAgain() {
  printf("the manager starts anew\n");
  conflictGenerations = 0;
  beginRound()
}

// An order is signed for the epoch in the member's receipt, and is on the bus from now on.
inline send(what, code, members) {
  activity = what;
  sentOrder = code;
  awaited = members;
  for (place : SENDER .. RECEIVER) {
    recordedOrders[place] = recordedOrders[place] | has(awaited & epochIsCurrent, place) << sentOrder
  }
  skip
}

inline drawKey() {
  place = larger(newestHeard, generationOf[(nextKey == NO_KEY -> settledKey : nextKey)]);
  if
  :: lastKeyMade + 1 < KEYS ->
    lastKeyMade++;
    nextKey = lastKeyMade;
    nextGeneration = place + 1;
    phase = LOAD
  :: else -> require(ENOUGH_KEYS, false)
  fi
}

#define needsNewKey (nextKey == NO_KEY || has(conflictGenerations, nextGeneration) || \
                     newestHeard > nextGeneration || (phase == LOAD && switched != 0))

// Generations that are not the file's, and that a Load cannot replace.
inline findStrays() {
  place = conflictGenerations |
          (lacks(SENDER) && heardStage[SENDER] != LOADED) << heardGeneration[SENDER] |
          (lacks(RECEIVER) && heardStage[RECEIVER] != LOADED) << heardGeneration[RECEIVER];
  place = (STRAYS_ARE_LEFT -> 0 : place);
  strayGenerations = place & ((lacks(SENDER) && heardStage[SENDER] != SETTLED) << heardGeneration[SENDER] |
                              (lacks(RECEIVER) && heardStage[RECEIVER] != SETTLED) << heardGeneration[RECEIVER])
}
#define firstStray (has(strayGenerations, 1) -> 1 : (has(strayGenerations, 2) -> 2 : 3))

inline useStray() {
  sentOrder = ORDER(USE, firstStray);
  send(USING_STRAY, sentOrder, membersAt(LOADED, sentOrder / 3))
}

#define lateLoads (lacking | LOAD_REPEATED_AFTER_USE * loaded)
#define queriesAgain (loaded != 0 && !NO_SECOND_QUERY)

inline planRound() {
  if
  :: needsNewKey && heard == BOTH -> drawKey()
  :: else
  fi;
  if
  :: needsNewKey -> runManagerAgain()
  :: else ->
    findStrays();
    if
    :: strayGenerations != 0 -> useStray()
    :: strayGenerations == 0 && phase != LOAD -> send(LOADING_LATE, ORDER(LOAD, nextKey), lateLoads)
    :: strayGenerations == 0 && phase == LOAD && heard != BOTH -> runManagerAgain()
    :: else -> activity = QUERYING_AGAIN; awaited = (queriesAgain -> BOTH : 0)
    fi
  fi
}

#define allHaveLoaded (loaded == BOTH || (USE_BEFORE_ALL_LOADED && loaded != 0))
#define allHaveSwitched (switched == BOTH || (RETIRE_BEFORE_ALL_USE && switched != 0))

// Every member that was sent an order has answered, or has been given up.
inline takeNextStep() {
  if
  :: activity == QUERYING -> planRound()
  :: activity == USING_STRAY ->
    strayGenerations = strayGenerations & ~BIT(sentOrder / 3);
    send(RETIRING_STRAY, sentOrder + 1, membersAt(IN_USE, sentOrder / 3))
  :: activity == RETIRING_STRAY && strayGenerations != 0 -> useStray()
  :: activity == QUERYING_AGAIN && heard == BOTH -> send(LOADING, ORDER(LOAD, nextKey), lacking)
  :: activity == LOADING && allHaveLoaded -> send(LOADING_AGAIN, ORDER(LOAD, nextKey), loaded)
  :: (activity == LOADING_AGAIN && allHaveLoaded) || activity == LOADING_LATE ->
    phase = larger(phase, USE);
    send(USING, ORDER(USE, nextGeneration), loaded)
  :: activity == USING && (phase == RETIRE || allHaveSwitched) ->
    phase = RETIRE;
    send(RETIRING, ORDER(RETIRE, nextGeneration), membersAt(IN_USE, nextGeneration))
  :: activity == RETIRING && membersAt(SETTLED, nextGeneration) == BOTH ->
    settledKey = nextKey;
    nextKey = NO_KEY;
    phase = LOAD;
    runManagerAgain()
  :: else -> beginRound()
  fi
}

#define isQuery (activity == QUERYING || activity == QUERYING_AGAIN)
#define receiptIsAsBefore (has(epochIsCurrent, node) && reports(node, stage[node], newestGeneration))

// A receipt covers its order's random bytes, so no recording passes for it. One that is delayed is
// the same as a manager that is slow to go on.
inline hearFrom(isSilent) {
  conflicts = false;
  accepted = !isSilent && (activity == QUERYING || (isQuery -> receiptIsAsBefore : has(epochIsCurrent, node)));
  if
  :: accepted && !isQuery -> order = sentOrder; obeyOrder()
  :: else
  fi;
  conflictGenerations = conflictGenerations | conflicts << newestGeneration;
  if
  :: accepted && !conflicts ->
    printf("the manager hears stage %d of generation %d from node %d\n", stage[node], newestGeneration, node);
    heard = heard | BIT(node);
    epochIsCurrent = epochIsCurrent | BIT(node);
    heardStage[node] = stage[node];
    heardGeneration[node] = newestGeneration
  :: else -> forgetReceipt(node)
  fi;
  awaited = awaited & ~BIT(node);
  do
  :: awaited == 0 && !finished -> takeNextStep()
  :: else -> break
  od;
  skip
}

// The file as it was at any earlier time of the first rotation.
inline restoreKeyFile() {
  if
  :: nextKey = NO_KEY; phase = LOAD
  :: nextKey = 1; phase = LOAD
  :: settledKey == 1 || phase >= USE -> nextKey = 1; phase = USE
  :: settledKey == 1 || phase == RETIRE -> nextKey = 1; phase = RETIRE
  fi;
  printf("the key file is restored\n");
  settledKey = 0;
  restored = true
}
