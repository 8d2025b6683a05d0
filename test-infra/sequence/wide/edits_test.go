package wide

import (
	"fmt"
	"maps"
	"slices"
)

// A move is one random change. Its function returns a sentence that says what it did, or "" if it was not possible.
type move struct {
	name   string
	weight int
	make   func(*sequence) string
}

// edits are what the user changes before a plan.
var edits = []move{
	{"add a bundle", 1, addBundle},
	{"prune an object", 6, pruneObject},
	{"add a resource", 2, addSingleResource},
	{"change an immutable field", 6, changeImmutableField},
	{"taint a resource", 4, taintResource},
	{"add a hook", 2, addHook},
	{"move an object in one apply", 4, moveInOneApply},
	{"protect kinds", 3, protectKinds},
	{"replace a resource", 5, replaceResource},
	{"change a mutable field", 3, changeMutableField},
	{"scale a StatefulSet", 4, scaleStatefulSet},
	{"take over another's object", 3, takeOverObject},
	{"remove a resource", 4, removeResource},
	{"add a patch", 1, addPatch},
	{"have an object denied", 2, denyObject},
	{"move an object in two applies", 2, moveInTwoApplies},
	{"add an object to a bundle", 1, addObjectToBundle},
	{"empty a bundle", 2, emptyBundle},
	{"rename an object", 2, renameObject},
	{"import an object twice", 1, importTwice},
	{"change allow_data_loss", 2, changeAllowDataLoss},
	{"change a retention policy", 1, changeRetentionPolicy},
	{"bring an object back", 2, bringObjectBack},
	{"change a deletion policy", 1, changeDeletionPolicy},
}

func addBundle(s *sequence) string {
	bundle := s.addBlock(typeBundle)
	var objects []object
	for range 3 + s.random.IntN(4) {
		o := s.drawBundleObject()
		s.declare(bundle, o)
		objects = append(objects, o)
	}
	sentence := fmt.Sprintf("add %s with %v", bundle.address(), objects)
	if s.chance(25) {
		sentence += "; " + s.deny(pick(s, objects...))
	}
	return sentence
}

func addSingleResource(s *sequence) string {
	o := s.drawObject()
	block := s.addBlock(s.drawSingleType(o))
	s.declare(block, o)
	return fmt.Sprintf("add %s with %s", block.address(), o)
}

func addPatch(s *sequence) string {
	target := s.newObject(pick(s, kindConfigMap, kindPVC))
	s.world.create(target, nil)
	block := s.addBlock(typePatch)
	s.declare(block, target)
	return fmt.Sprintf("add %s for somebody else's %s", block.address(), target)
}

func addObjectToBundle(s *sequence) string { return s.addToBundle(s.drawBundleObject()) }

func addHook(s *sequence) string { return s.addToBundle(s.drawHook()) }

func (s *sequence) addToBundle(o object) string {
	bundle := s.pickResource((*resource).isBundle)
	if bundle == nil {
		return ""
	}
	s.declare(bundle, o)
	return fmt.Sprintf("add %s to %s", o, bundle.address())
}

func isFilledBundle(block *resource) bool { return block.isBundle() && len(block.objects) > 0 }

// pruneObject drops a Namespace or a CRD together with the bundle's objects in it.
func pruneObject(s *sequence) string {
	bundle := s.pickResource(isFilledBundle)
	if bundle == nil {
		return ""
	}
	chosen := pick(s, bundle.objects...)
	dropped := filter(bundle.objects, func(name key) bool {
		return name == chosen || slices.Contains(s.config.objects[name].containers(), chosen)
	})
	for _, name := range dropped {
		bundle.removeObject(name)
	}
	return fmt.Sprintf("drop %v from %s", dropped, bundle.address())
}

func emptyBundle(s *sequence) string {
	bundle := s.pickResource(isFilledBundle)
	if bundle == nil {
		return ""
	}
	bundle.objects = nil
	return "empty " + bundle.address()
}

func removeResource(s *sequence) string {
	block := s.pickResource(isAnyResource)
	if block == nil {
		return ""
	}
	s.config.removeResource(block)
	return "remove " + block.address()
}

// bringObjectBack declares a dropped object again. The object may have been kept, so the bundle adopts it.
func bringObjectBack(s *sequence) string {
	dropped := filter(s.config.listObjects(), func(o object) bool {
		return s.pickResource(func(block *resource) bool { return block.lists(o.key()) }) == nil
	})
	bundle := s.pickResource((*resource).isBundle)
	if len(dropped) == 0 || bundle == nil {
		return ""
	}
	o := pick(s, dropped...)
	o.revision += s.random.IntN(2)
	s.declare(bundle, o)
	bundle.adopt = true
	return fmt.Sprintf("bring %s back into %s, with adopt, at revision %d", o, bundle.address(), o.revision)
}

// changeObject changes one of the wanted objects. The change returns the end of the step's sentence.
func (s *sequence) changeObject(wanted func(object) bool, change func(*object) string) string {
	o, found := s.pickObject(wanted)
	if !found {
		return ""
	}
	what := change(&o)
	s.config.objects[o.key()] = o
	return fmt.Sprintf("give %s %s", o.key(), what)
}

func changeMutableField(s *sequence) string {
	block := s.pickResource(func(block *resource) bool { return len(block.objects) > 0 })
	if block == nil {
		return ""
	}
	o := s.config.objects[pick(s, block.objects...)]
	o.revision++
	s.config.objects[o.key()] = o
	return fmt.Sprintf("give %s a new revision", o.key())
}

func changeImmutableField(s *sequence) string {
	wanted := isOfKind(kindConfigMap, kindSecret, kindPVC, kindPV, kindStatefulSet, kindDatabase, kindWidget)
	return s.changeObject(wanted, func(o *object) string {
		o.variant++
		o.denied = s.chance(15)
		if o.denied {
			return "another immutable value, and the label that admission denies"
		}
		return "another immutable value"
	})
}

func scaleStatefulSet(s *sequence) string {
	return s.changeObject(isOfKind(kindStatefulSet), func(o *object) string {
		o.replicas = pick(s, filter([]int{0, 1, 1, 1, 3}, func(count int) bool { return count != o.replicas })...)
		if o.replicas == 0 {
			return "no replicas field"
		}
		return fmt.Sprint(o.replicas, " replicas")
	})
}

func changeRetentionPolicy(s *sequence) string {
	return s.changeObject(isOfKind(kindStatefulSet), func(o *object) string {
		o.whenDeleted = pick(s, "Delete", "Retain")
		o.whenScaled = pick(s, "Delete", "Retain")
		return fmt.Sprintf("whenDeleted %s and whenScaled %s", o.whenDeleted, o.whenScaled)
	})
}

func denyObject(s *sequence) string {
	o, found := s.pickObject(isAnyObject)
	if !found {
		return ""
	}
	return s.deny(o)
}

// deny makes the apply of the object fail until the next step. Admission never looks at an admission policy.
func (s *sequence) deny(o object) string {
	if o.kind == kindPolicy {
		return ""
	}
	o.denied = true
	s.config.objects[o.key()] = o
	return fmt.Sprintf("give %s the label that admission denies", o.key())
}

func renameObject(s *sequence) string {
	old, found := s.pickObject(isOfKind(kindConfigMap, kindPVC, kindStatefulSet, kindDatabase, kindNamespace, kindPolicy))
	if !found {
		return ""
	}
	holder := s.config.listHolders(old.key())[0]
	if holder.hasImport {
		return ""
	}
	renamed := old
	renamed.name = s.newObject(old.kind).name
	holder.removeObject(old.key())
	s.declare(holder, renamed)
	return fmt.Sprintf("rename %s to %s in %s", old.key(), renamed.name, holder.address())
}

// pickMovable returns an object that exists, and the one resource that has it in its state.
func (s *sequence) pickMovable() (object, *resource) {
	o, found := s.pickObject(func(o object) bool {
		holders := s.config.listHolders(o.key())
		return len(holders) == 1 && slices.Contains(s.state[holders[0].address()].objects, o.key()) && s.exists(o)
	})
	if !found {
		return o, nil
	}
	return o, s.config.listHolders(o.key())[0]
}

// moveObject takes the object from its resource, and gives it to a resource that adopts or imports it.
func (s *sequence) moveObject(o object, from *resource) string {
	taker, how := s.addTaker(o)
	from.removeObject(o.key())
	if !from.isBundle() {
		s.config.removeResource(from)
	}
	return fmt.Sprintf("move %s from %s to %s, which %s it", o.key(), from.address(), taker.address(), how)
}

func moveInOneApply(s *sequence) string {
	o, from := s.pickMovable()
	if from == nil {
		return ""
	}
	sentence := s.moveObject(o, from)
	if !from.isBundle() && s.chance(40) {
		s.config.forgotten = append(s.config.forgotten, from.address())
		sentence += ", with a removed block"
	}
	return sentence
}

// moveInTwoApplies does as the guide says: first the old resource keeps its objects, and then the object moves.
func moveInTwoApplies(s *sequence) string {
	o, from := s.pickMovable()
	if from == nil || !from.takesYAML() {
		return ""
	}
	from.deletionPolicy = "keep"
	s.followUp = func(s *sequence) string {
		holders := s.config.listHolders(o.key())
		if len(holders) != 1 || !s.exists(o) {
			return ""
		}
		return s.moveObject(s.config.objects[o.key()], holders[0])
	}
	return fmt.Sprintf("give %s the deletion policy keep", from.address())
}

// importTwice imports what the state has already. The next step removes the spare resource.
func importTwice(s *sequence) string {
	o, first := s.pickMovable()
	if first == nil || o.needsBundle() {
		return ""
	}
	spare := s.addBlock(first.typeName)
	if first.isBundle() {
		spare.typeName = typeManifest
	}
	spare.hasImport = true
	s.declare(spare, o)
	s.followUp = func(s *sequence) string {
		s.config.removeResource(s.config.findResource(spare.address()))
		return "remove the spare " + spare.address()
	}
	return fmt.Sprintf("import %s again, as %s", o.key(), spare.address())
}

// takeOverObject adopts or imports what somebody else has made, often with other values.
func takeOverObject(s *sequence) string {
	theirs := s.newObject(pick(s, kindSecret, kindSecret, kindSecret, kindPVC, kindConfigMap, kindDatabase, kindCRD))
	s.world.create(theirs, nil)
	ours := theirs
	ours.revision = pick(s, 0, 1, 1)
	if s.chance(15) || ours.kind == kindCRD && s.chance(50) {
		ours.variant++
	}
	taker, how := s.addTaker(ours)
	return fmt.Sprintf("%s %s somebody else's %s, and changes its revision by %d and its immutable value by %d",
		taker.address(), how, ours.key(), ours.revision, ours.variant)
}

func protectKinds(s *sequence) string {
	s.config.protectedKinds = pick(s,
		[]string{kindPVC},
		[]string{kindPVC, kindPV, kindNamespace},
		[]string{kindDatabase + "." + operatorGroup, kindWidget},
		[]string{kindSecret, kindStatefulSet + ".apps", kindPolicy},
	)
	return fmt.Sprint("protect ", s.config.protectedKinds)
}

// changeAllowDataLoss lists one object before any plan has asked for it. That must allow no other loss.
func changeAllowDataLoss(s *sequence) string {
	block := s.pickResource(func(block *resource) bool { return block.takesYAML() && len(block.objects) > 0 })
	if block == nil {
		return ""
	}
	block.allowDataLoss = []key{pick(s, block.objects...)}
	return fmt.Sprintf("give %s allow_data_loss = %s", block.address(), toJSON(block.allowDataLoss))
}

func changeDeletionPolicy(s *sequence) string {
	block := s.pickResource((*resource).takesYAML)
	if block == nil {
		return ""
	}
	block.deletionPolicy = pick(s, "keep", "orphan", "foreground", "background")
	return fmt.Sprintf("give %s the deletion policy %s", block.address(), block.deletionPolicy)
}

// pickStoredAddress returns a resource that is both in the state and in the configuration, or "".
func (s *sequence) pickStoredAddress() string {
	return pick(s, filter(slices.Sorted(maps.Keys(s.state)), func(address string) bool {
		return s.config.findResource(address) != nil && !s.state[address].tainted
	})...)
}

func taintResource(s *sequence) string {
	address := s.pickStoredAddress()
	if address == "" || slices.Contains(s.step.tainted, address) {
		return ""
	}
	s.step.tainted = append(s.step.tainted, address)
	return "taint " + address
}

func replaceResource(s *sequence) string {
	address := s.pickStoredAddress()
	if address == "" {
		return ""
	}
	s.step.planFlags = append(s.step.planFlags, "-replace="+address)
	return "pass -replace=" + address
}
