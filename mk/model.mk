# The key rotation in Promela, checked by spin; see docs/internals/rotation-model.md.

MODEL_DIR := test/library/model

# The model is one process, so there is no partial order to reduce and no fairness to keep.
build/model/pan: $(wildcard $(MODEL_DIR)/*.pml)
	@mkdir -p $(@D)
	cd $(@D) && spin -a ../../$(MODEL_DIR)/rotation.pml
	$(CC) -O1 -w -DNOREDUCE -DNOFAIR $@.c -o $@

.PHONY: model model-quick
model-quick: build/model/pan
	sh $(MODEL_DIR)/check.sh $< $(MODEL_DIR)/quick.txt

model: model-quick
	sh $(MODEL_DIR)/check.sh build/model/pan $(MODEL_DIR)/wide.txt
