package sequence

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/morph"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// object is one configured object, and what others are known to have done to it.
type object struct {
	subject
	manifest any
	// home, unless it is nil, is the Namespace of the same resource that the object lives in.
	home *object
	// veil, unless it is nil, is the part of the manifest that the first plan does not know.
	veil *morph.Path
	// revision is that of the write-only value, which is unset at 0.
	revision int

	// uid and applied are the live object and the manifest as of the last apply.
	uid     string
	applied any
	// theirs holds, by knob, the values that others have stored and that may still stand.
	theirs map[string]any
	// added holds, by knob, a list item that someone else has put beside ours.
	added map[string]any
}

func (o *object) ref() ref {
	name, _ := at(o.manifest, "metadata.name").(string)
	r := ref{apiVersion: o.apiVersion, kind: o.kind, name: name}
	if o.home != nil {
		r.namespace = o.home.ref().name
	}
	return r
}

func (o *object) token() string { return fmt.Sprintf("%s%03d", secret, o.revision) }

func (o *object) written(known bool) any {
	if known || o.veil == nil {
		return o.manifest
	}
	return with(o.manifest, *o.veil, payload.Unknown{})
}

// follow forgets what others did to the object that this one replaces, but for a replica count that is left to them.
func (o *object) follow(live, replaced *liveObject, how sharing) {
	if live.uid == o.uid {
		return
	}
	theirs := map[string]any{}
	count, wasScaled := o.theirs[replicas.path]
	isLeft := how == ignored || how == computed && !o.isEdited(replicas)
	if replaced != nil && wasScaled && isLeft {
		theirs[replicas.path] = count
	}
	o.uid, o.applied, o.theirs = live.uid, o.manifest, theirs
}

// settle records an apply that succeeded, and drops the values of others that it overwrote.
func (o *object) settle(live *liveObject) {
	o.applied = o.manifest
	for _, k := range o.checkedKnobs() {
		if got := k.live(live.tree); got == nil || !holds(got, o.theirs[k.path], false) {
			delete(o.theirs, k.path)
		}
	}
}

func (o *object) isEdited(k knob) bool {
	return !reflect.DeepEqual(at(o.manifest, k.path), at(o.applied, k.path))
}

// isContested reports whether the manifest asks for a change to a value that someone else has set.
func (o *object) isContested(how sharing) bool {
	return slices.ContainsFunc(o.checkedKnobs(), func(k knob) bool {
		theirs, set := o.theirs[k.path]
		if !set {
			return false
		}
		return o.isEdited(k) || !holds(theirs, o.wanted(k, how), false)
	})
}

// wanted is the configured value as the server stores it, unless the field is left to others who have set it.
func (o *object) wanted(k knob, how sharing) any {
	left := how == ignored
	if how == computed {
		left = !o.isEdited(k)
	}
	if theirs, set := o.theirs[k.path]; set && left && o.shares(k) {
		return theirs
	}
	return k.stored(at(o.manifest, k.path))
}

// mismatch says how the live value of a knob is wrong, if it is.
func (o *object) mismatch(k knob, how sharing, live any) error {
	got, wanted := k.live(live), o.wanted(k, how)
	if items, isList := got.([]any); isList && o.added[k.path] != nil {
		got = slices.DeleteFunc(slices.Clone(items), func(item any) bool { return holds(item, o.added[k.path], true) })
	}
	if wanted == nil {
		// A value that is not configured stays if someone else has set it.
		if got != nil && holds(got, o.theirs[k.path], false) {
			return nil
		}
		wanted = k.fallback
	}
	if !holds(got, wanted, false) {
		return fmt.Errorf("%s of %s is %#v, and should be %#v", k.path, o.ref(), got, wanted)
	}
	return nil
}
