// A node's two slots in EEPROM, the writes of each order, and what a power cut leaves of them.
// It follows src/canseal/store/groups.

// slotCommitted is the first byte, which is either right or makes the slot free.
// slotKey stands for all that the CRC covers, and NO_KEY there for a CRC that fails.
// slotWaiting is the last byte, which is either `W` or not.
bool slotCommitted[4], slotWaiting[4];
byte slotKey[4];
#define holdsKey(at) (slotCommitted[at] && slotKey[at] != NO_KEY)
#define generationIn(at) generationOf[slotKey[at]]

#define SETTLED 0
#define LOADED 1
#define IN_USE 2

// What the running node knows of its store. A settled group has its one key in both.
byte stage[2], olderKey[2], newerKey[2];
#define newestGeneration generationOf[newerKey[node]]

hidden byte newerSlot, otherSlot;

inline provision() {
  slotCommitted[2 * node] = true
}

inline findSlots() {
  newerSlot = 2 * node;
  if
  :: holdsKey(newerSlot + 1) && (!holdsKey(newerSlot) || generationIn(newerSlot + 1) >= generationIn(newerSlot)) ->
    newerSlot++
  :: else
  fi;
  otherSlot = newerSlot ^ 1
}

inline readStore() {
  findSlots();
  require(K2_KEEPS_RUNNING, holdsKey(newerSlot));
  newerKey[node] = slotKey[newerSlot];
  olderKey[node] = (holdsKey(otherSlot) -> slotKey[otherSlot] : slotKey[newerSlot]);
  stage[node] = (!holdsKey(otherSlot) -> SETTLED : (slotWaiting[newerSlot] -> LOADED : IN_USE))
}

inline wipeFreeSlot() {
  if
  :: !holdsKey(otherSlot) ->
    slotCommitted[otherSlot] = false;
    slotKey[otherSlot] = NO_KEY;
    slotWaiting[otherSlot] = false
  :: else
  fi
}

// The node stops after `writesLeft` writes, and the write that a cut interrupts may be `torn`.
#define ALL_WRITES 4
inline write(cell, value, garbage) {
  if
  :: writesLeft > 0 -> cell = value; writesLeft--
  :: writesLeft == 0 && torn -> cell = garbage; torn = false
  :: else
  fi
}

inline pickInterruption() {
  if
  :: writesLeft = 0
  :: writesLeft = 1
  :: writesLeft = 2
  :: writesLeft = 3
  :: writesLeft = ALL_WRITES
  fi;
  if
  :: node == RECEIVER  // begin() ends an order too
  :: powerFails = true
  :: powerFails = true; torn = true
  fi
}

// A slot's bytes in their order. Load fills one, and Retire wipes one.
inline writeSlot(at, key, used) {
  write(slotCommitted[at], used && FIRST_BYTE_NOT_LAST, false);
  write(slotKey[at], key, NO_KEY);
  write(slotWaiting[at], used, false);
  write(slotCommitted[at], used, false)
}
