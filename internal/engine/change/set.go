package change

// Verb is what a step does.
type Verb int

// The verbs.
const (
	// Unchanged sends nothing.
	Unchanged Verb = iota
	// Create makes the object, or adopts one that exists.
	Create
	// Update changes the object in place, and never deletes it.
	Update
	// MayRecreate is Update, unless the server refuses the change as immutable. Then it deletes the object and creates it.
	MayRecreate
	// MayReplace is Update, unless the plan's dry run is refused as immutable. Then the plan has Terraform replace the resource.
	MayReplace
	// Delete removes the object, unless it is kept or is somebody else's.
	Delete
	// HandOff leaves the object in the cluster, marked so that the next create that names it goes on with it.
	HandOff
	// RunHook writes a hook's object and waits until it is done.
	RunHook
	// Wait waits for the object.
	Wait
	// Restart replaces a workload's pods, unless its own write has done so.
	Restart
)

// Writes reports whether the verb sends an ordinary object.
func (v Verb) Writes() bool { return v == Create || v == Update || v == MayRecreate || v == MayReplace }

// Removes reports whether the verb takes an object out of the resource.
func (v Verb) Removes() bool { return v == Delete || v == HandOff }

// Step is one thing that is done to one object.
type Step struct {
	Verb Verb
	// Object is what is wanted. A step that removes an object has none.
	Object Desired
	// Key is the recorded object's key, or "" if there is no such object. For Create it is the key of an object that is deleted first.
	Key      string
	Recorded Recorded
	// Deletion is the delete of the recorded object, should there be one.
	Deletion Deletion
	// Hook is set for RunHook.
	Hook HookRun
}

// Stage is steps that run side by side, except that hooks run in turn. A stage begins when the one before has succeeded.
type Stage struct {
	Steps []Step
	// NextIsIndependent says that the next stage runs even if this one fails.
	NextIsIndependent bool
}

// Set is all that an apply does, in order.
type Set struct{ Stages []Stage }

// Steps returns the steps whose verb is chosen, in order.
func (s Set) Steps(chosen func(Verb) bool) []Step {
	var steps []Step
	for _, stage := range s.Stages {
		for _, step := range stage.Steps {
			if chosen(step.Verb) {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// Removals returns the steps that take an object out of the resource.
func (s Set) Removals() []Step { return s.Steps(Verb.Removes) }

// HookRuns returns the steps that run hooks.
func (s Set) HookRuns() []Step { return s.Steps(func(v Verb) bool { return v == RunHook }) }

// Leading returns the deletes that come before anything is written. A refused write would leave a gap in their place.
func (s Set) Leading() []Step {
	var steps []Step
	for _, stage := range s.Stages {
		if !stage.Steps[0].Verb.Removes() {
			break
		}
		steps = append(steps, stage.Steps...)
	}
	return steps
}

func (s *Set) add(stages ...Stage) {
	for _, stage := range stages {
		if len(stage.Steps) > 0 {
			s.Stages = append(s.Stages, stage)
		}
	}
}
