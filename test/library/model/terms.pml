// Names that all parts of the model share.

// Keys are numbered as they are made, from the provisioned one.
#define KEYS 5
#define NO_KEY 7
byte lastKeyMade, generationOf[KEYS];

#define SENDER 0
#define RECEIVER 1

// Sets are bit masks.
#define BIT(member) (1 << (member))
#define has(set, member) (((set) >> (member)) & 1)

// The arguments of an event. They are zero between events, so that they add no states.
byte node, order, frameKey, frameCounter, writesLeft;
bool torn, powerFails, silent;

hidden byte place, accepted;

// The key that the manager's file has as the settled one, and whether that file is from a backup.
byte settledKey;
bool restored;

#define thiefHas(key) has(thiefKeys, key)
#define finished (settledKey != 0 && (!thiefHas(settledKey) || LEAKED_KEY_IS_KEPT))
#define revoked(key) (thiefHas(key) && ((key) < settledKey || finished))
