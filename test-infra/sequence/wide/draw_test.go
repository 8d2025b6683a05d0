package wide

import (
	"fmt"
	"slices"
	"strings"
)

// This file draws the random objects and resources that edits and mishaps are made of.

func (s *sequence) chance(percent int) bool { return s.random.IntN(100) < percent }

// pick returns one of the choices, or the zero value if there are none.
func pick[T any](s *sequence, choices ...T) T {
	if len(choices) == 0 {
		var none T
		return none
	}
	return choices[s.random.IntN(len(choices))]
}

// pickObject returns a declared object that is wanted.
func (s *sequence) pickObject(wanted func(object) bool) (chosen object, found bool) {
	chosen = pick(s, filter(s.config.listDeclared(), wanted)...)
	return chosen, chosen.name != ""
}

// pickResource returns nil if no resource is wanted.
func (s *sequence) pickResource(wanted func(*resource) bool) *resource {
	return pick(s, filter(s.config.resources, wanted)...)
}

func isAnyObject(object) bool { return true }

func isAnyResource(*resource) bool { return true }

func isOfKind(names ...string) func(object) bool {
	return func(o object) bool {
		return o.hookEvents == "" && slices.Contains(names, o.kind)
	}
}

func (s *sequence) nextName(prefix string) string {
	s.names++
	return fmt.Sprint(strings.ToLower(prefix), s.names)
}

// newObject returns an object in the sequence's own namespace, under a name that nothing else has.
func (s *sequence) newObject(kindName string) object {
	o := object{kind: kindName, name: s.nextName(kindName), namespace: s.world.home, sequence: s.world.home}
	if kinds[kindName].clusterScoped {
		o.namespace = ""
		o.name = s.world.home + "-" + o.name
	}
	switch kindName {
	case kindCRD:
		o.name = fmt.Sprintf("widgets.%s.%s.example.test", s.nextName("group"), s.world.home)
	case kindStatefulSet:
		o.replicas = pick(s, 0, 2, 2)
		o.whenDeleted = pick(s, "Delete", "Delete", "Retain")
		o.whenScaled = pick(s, "Delete", "Delete", "Retain")
	}
	return o
}

// newContent returns an object that needs the Namespace or the CRD.
func (s *sequence) newContent(container object) object {
	if container.kind == kindCRD {
		widget := s.newObject(kindWidget)
		widget.widgetGroup = container.definedGroup()
		return widget
	}
	content := s.newObject(pick(s, kindConfigMap, kindPVC, kindDatabase))
	content.namespace = container.name
	return content
}

// drawObject returns an object for the configuration. Kinds that can lose data come up most often.
func (s *sequence) drawObject() object {
	container, found := s.pickObject(isOfKind(kindNamespace, kindCRD))
	if found && s.chance(25) {
		return s.newContent(container)
	}
	return s.newObject(pick(s,
		kindPVC, kindPVC, kindPVC, kindStatefulSet, kindStatefulSet, kindDatabase, kindDatabase,
		kindConfigMap, kindSecret, kindSecret, kindNamespace, kindCRD, kindPV, kindPolicy))
}

func (s *sequence) drawHook() object {
	hook := s.newObject(pick(s, kindJob, kindJob, kindConfigMap, kindSecret, kindPVC, kindPVC))
	hook.hookEvents = pick(s, "pre-install,pre-upgrade", "post-install,post-upgrade", "pre-install", "pre-upgrade", "pre-delete", "post-delete")
	hook.hookDeletePolicy = pick(s, "", "before-hook-creation", "before-hook-creation", "hook-succeeded", "before-hook-creation,hook-succeeded")
	return hook
}

func (s *sequence) drawBundleObject() object {
	if s.chance(20) {
		return s.drawHook()
	}
	o := s.drawObject()
	o.inCRDsFolder = o.kind == kindCRD && s.chance(40)
	o.keepAnnotation = s.chance(8)
	return o
}

// drawSingleType returns the type of a resource for that object alone.
func (s *sequence) drawSingleType(o object) string {
	if typed := kinds[o.kind].typedResource; typed != "" && s.chance(60) {
		return typed
	}
	return typeManifest
}

// declare puts the object into the resource.
func (s *sequence) declare(block *resource, o object) {
	s.config.objects[o.key()] = o
	block.objects = append(block.objects, o.key())
}

func (s *sequence) addBlock(typeName string) *resource {
	block := &resource{typeName: typeName, name: s.nextName("r")}
	s.config.resources = append(s.config.resources, block)
	return block
}

// addTaker declares an existing object in another resource, which adopts or imports the object.
func (s *sequence) addTaker(o object) (taker *resource, how string) {
	if o.needsBundle() || s.chance(35) {
		taker = s.pickResource(func(block *resource) bool { return block.isBundle() && !block.lists(o.key()) })
		if taker == nil || s.chance(40) {
			taker = s.addBlock(typeBundle)
		}
	} else {
		taker = s.addBlock(s.drawSingleType(o))
	}
	s.declare(taker, o)
	if taker.isBundle() || taker.takesYAML() && s.chance(50) {
		taker.adopt = true
		return taker, "adopts"
	}
	taker.hasImport = true
	return taker, "imports"
}
