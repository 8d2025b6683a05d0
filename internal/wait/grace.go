package wait

import (
	"fmt"
	"maps"
	"time"
)

// graceClock times the faults that one source reports.
type graceClock struct {
	spec   *Spec
	spells map[string]faultSpell
}

// faultSpell is how long a fault has lasted.
type faultSpell struct {
	began time.Time
	// forgotten is when the fault counts as healed, unless it is seen again.
	forgotten time.Time
}

func newGraceClock(spec *Spec) *graceClock { return &graceClock{spec, map[string]faultSpell{}} }

// due takes all the faults that there are now, and returns the verdict on the first that ends the wait.
func (c *graceClock) due(now time.Time, faults []fault) error {
	earlier := c.spells
	c.spells = maps.Clone(earlier)
	maps.DeleteFunc(c.spells, func(_ string, s faultSpell) bool { return !now.Before(s.forgotten) })
	for _, found := range faults {
		if c.spec.asksFor(found.states...) || found.omen && c.spec.freeForm {
			continue
		}
		spell, known := earlier[found.key]
		if !known {
			spell.began = now
		}
		grace := c.graceOf(found)
		if now.Sub(spell.began) >= grace {
			return outlasted(found, grace)
		}
		if found.recurring {
			spell.forgotten = now.Add(grace)
		}
		c.spells[found.key] = spell
	}
	return nil
}

func (c *graceClock) graceOf(found fault) time.Duration {
	if c.spec.grace == nil || found.grace <= leftoverGrace {
		return found.grace
	}
	return *c.spec.grace
}

func outlasted(found fault, grace time.Duration) verdict {
	v := failure(found.text)
	if found.grace > leftoverGrace {
		v.advice = fmt.Sprintf("This has lasted for %s. If it needs longer to heal, raise wait.grace.", grace)
	}
	return v
}
