// One group's key rotation, for spin; see docs/internals/rotation-model.md.
// Each option of the first loop in `world` is one event, and the events happen in every order.

#include "settings.pml"
#include "terms.pml"
#include "store.pml"
#include "stream.pml"
#include "orders.pml"
#include "manager.pml"

inline endEvent() {
  recordControlFrames();
  // A stream may pause while a restored manager clears away a rotation that its file does not know.
  require(K2_KEEPS_RUNNING, restored || sealKey == olderKey[RECEIVER] || sealKey == newerKey[RECEIVER]);
  node = 0;
  order = 0;
  frameKey = 0;
  frameCounter = 0;
  writesLeft = 0;
  torn = false;
  powerFails = false;
  silent = false
}

inline pickNode(nodes) {
  if
  :: has(nodes, SENDER) -> node = SENDER
  :: has(nodes, RECEIVER) -> node = RECEIVER
  fi
}

// Only a hostile bus could use these again. Without them, many histories share their last states.
inline forgetRecordings() {
  for (place : 0 .. KEYS - 1) {
    messages[place] = 0;
    syncs[place] = 0;
    answers[place] = 0;
    futureAnswers[place] = 0
  }
  recordedOrders[SENDER] = 0;
  recordedOrders[RECEIVER] = 0;
  firstUndelivered = 0
}

// The sender's next message arrives, or else the one after a request and its answer.
inline checkThatTheStreamDelivers() {
  frameKey = sealKey;
  frameCounter = counter;
  takeMessage();
  if
  :: !accepted && senderAnswers(BIT(inboxKey) | BIT(newerKey[RECEIVER])) -> takeSync(true); takeMessage()
  :: else
  fi;
  require(K2_DELIVERS, accepted)
}

active proctype world() {
  c_code { readEnvironment(); };
  d_step {
    applySettings();
    for (node : SENDER .. RECEIVER) {
      provision();
      powerFails = true;
      start()
    }
    endEvent()
  }

  do
  // The manager hears from a member, or gives up waiting for it.
  :: atomic {
      pickNode(awaited);
      if
      :: silent = false
      :: silent = true
      fi;
      d_step { hearFrom(silent); endEvent() }
    }
  :: d_step { counter < MESSAGES -> sendMessage(); endEvent() }

  // The bus delivers any frame that it has recorded: at any time, any number of times, or never.
  :: atomic {
      pickKey();
      if
      :: pickCounter(messages[frameKey]); d_step { takeMessage(); endEvent() }
      :: pickCounter(syncs[frameKey]); d_step { takeSync(false); endEvent() }
      :: pickCounter(answers[frameKey]); d_step { takeSync(true); endEvent() }
      // The thief answers with a low or a huge counter.
      :: thiefHas(frameKey) ->
        if
        :: frameCounter = 0
        :: frameCounter = HUGE_COUNTER
        fi;
        d_step { takeSync(true); require(K3_NO_FORGING, !(accepted && revoked(frameKey))); endEvent() }
      fi
    }

  // It delivers a recorded order, and the node may stop at any of its writes.
  :: atomic {
      pickNode((recordedOrders[SENDER] != 0) << SENDER | (recordedOrders[RECEIVER] != 0) << RECEIVER);
      pickOrder();
      if
      :: d_step { obeyOrder(); endEvent() }
      :: orderIsNew ->
        pickInterruption();
        d_step { judgeOrder(); writeOrder(); start(); endEvent() }
      fi
    }

  // A node loses power, or its sketch calls begin() again.
  :: atomic {
      if
      :: node = SENDER
      :: node = RECEIVER
      :: node = RECEIVER; powerFails = true
      fi;
      d_step { start(); endEvent() }
    }

  // The manager dies, and is run again.
  :: d_step { runManagerAgain() }
  :: atomic { BACKUP && !restored && lastKeyMade == 1 -> restoreKeyFile(); d_step { runManagerAgain() } }

  :: atomic { d_step { printf("the faults stop\n"); forgetRecordings() }; break }
  od;

  // The faults have stopped, in any state. Spin reports a run that now goes on for ever.
accept_unfinished:
  do
  :: atomic { pickNode(awaited); d_step { hearFrom(false); endEvent(); forgetRecordings() } }
  :: finished -> break
  od;
  atomic { checkThatTheStreamDelivers() }
}
