// How a node obeys an order, and how it starts. It follows src/canseal/node/fleet/order_desk.h.

// A Load names a key, and Use and Retire name a generation.
#define LOAD 0
#define USE 1
#define RETIRE 2
#define ORDER(step, subject) (3 * (subject) + (step))
#define orderStep (order % 3)
#define orderKey (order / 3)
#define orderGeneration (orderStep == LOAD -> generationOf[orderKey] : order / 3)

// The orders that were signed for each node's present start. Earlier ones no longer verify.
short recordedOrders[2];
// The nodes whose last receipt named the epoch of their present start.
byte epochIsCurrent;

// Only the checks read these: how far each node has come, and the receiver's confirmed Loads.
byte furthestOrder[2], confirmedLoads;

hidden byte conflicts, writes, isRepeat;

#define namesNewest (orderGeneration == newestGeneration)
#define orderIsNew (ORDER(orderStep, orderGeneration) > furthestOrder[node])
#define inboxHasMoved (node == RECEIVER && inboxKey != olderKey[RECEIVER])

inline judgeOrder() {
  printf("node %d gets step %d for generation %d\n", node, orderStep, orderGeneration);
  conflicts = false;
  writes = false;
  if
  :: orderStep == LOAD && namesNewest ->
    conflicts = orderKey != newerKey[node];
    writes = ORDERS_MOVE_BACK && stage[node] == IN_USE
  :: orderStep == LOAD && orderGeneration > newestGeneration && stage[node] != IN_USE ->
    conflicts = inboxHasMoved;
    writes = !conflicts
  :: orderStep == USE && namesNewest -> writes = stage[node] == LOADED
  :: orderStep == RETIRE && namesNewest -> writes = stage[node] == IN_USE
  :: else
  fi;
  isRepeat = !orderIsNew;
  require(K4_NO_WEAR, !(isRepeat && writes))
}

inline writeOrder() {
  findSlots();
  if
  :: writes && orderStep == LOAD ->
    place = (stage[node] == SETTLED -> otherSlot : newerSlot);
    writeSlot(place, orderKey, true)
  :: writes && orderStep == USE -> write(slotWaiting[newerSlot], false, false)
  :: writes && orderStep == RETIRE -> writeSlot(otherSlot, NO_KEY, false)
  :: else
  fi
}

#define stageAsOrder ORDER((stage[node] == SETTLED -> RETIRE : (stage[node] == IN_USE -> USE : LOAD)), newestGeneration)

inline followStore() {
  readStore();
  furthestOrder[node] = stageAsOrder;
  if
  :: node == SENDER && stage[node] != LOADED -> moveOutbox()
  :: node == RECEIVER && stage[node] == SETTLED -> retireInbox()
  :: else
  fi
}

// Nothing outside the node can see its writes before the last, so they are one event.
inline obeyOrder() {
  judgeOrder();
  if
  :: writes -> writesLeft = ALL_WRITES; writeOrder(); followStore()
  :: else
  fi;
  if
  :: node == RECEIVER && orderStep == LOAD && orderKey == newerKey[node] && stage[node] == LOADED ->
    require(K4_NO_CHANGE, trusted || !has(confirmedLoads, orderKey));
    trusted = true;
    confirmedLoads = BIT(orderKey)
  :: else
  fi
}

// The bus is given every order that the node has left behind, even one that would not verify in this
// start. That is more than it can have, and spares the search from telling such histories apart.
inline recordPastOrders() {
  for (order : ORDER(LOAD, 1) .. ORDER(RETIRE, lastKeyMade)) {
    isRepeat = ORDER(orderStep, orderGeneration) < furthestOrder[node] + (orderStep != LOAD || node == SENDER);
    recordedOrders[node] = recordedOrders[node] | isRepeat << order
  }
  skip
}

inline start() {
  readStore();
  printf("node %d starts in stage %d (after a power cut: %d)\n", node, stage[node], powerFails);
  wipeFreeSlot();
  furthestOrder[node] = stageAsOrder;
  epochIsCurrent = epochIsCurrent & ~BIT(node);
  if
  :: ORDERS_OUTLIVE_START
  :: else -> recordedOrders[node] = 0; confirmedLoads = (node == RECEIVER -> 0 : confirmedLoads)
  fi;
  recordPastOrders();
  if
  :: node == SENDER -> startOutbox()
  :: else -> startInbox()
  fi
}

inline pickOrderAbout(subject) {
  if
  :: has(recordedOrders[node], ORDER(LOAD, subject)) -> order = ORDER(LOAD, subject)
  :: has(recordedOrders[node], ORDER(USE, subject)) -> order = ORDER(USE, subject)
  :: has(recordedOrders[node], ORDER(RETIRE, subject)) -> order = ORDER(RETIRE, subject)
  fi
}

inline pickOrder() {
  if
  :: pickOrderAbout(1)
  :: pickOrderAbout(2)
  :: pickOrderAbout(3)
  :: pickOrderAbout(4)
  fi
}
