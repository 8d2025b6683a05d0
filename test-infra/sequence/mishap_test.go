package sequence

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/test-infra/faults"
)

// A mishap ends an apply at a write to one object: the server refuses it, or the user interrupts.
type mishap struct {
	victim ref
	// interrupt is nil for a refusal.
	interrupt func()
	// late is set if the server has carried out the write when the interruption comes.
	late   bool
	struck atomic.Bool
	// writing is held for each write, so that none is under way when the run is judged.
	writing sync.Mutex
}

// answerDelay is how long an interrupted write takes, for a provider that chooses to see it through.
const answerDelay = 200 * time.Millisecond

func (w *world) drawMishap(victim ref) *mishap {
	m := &mishap{victim: victim, late: w.coin()}
	switch pick(w, "refuse", "stop", "cancel") {
	case "refuse":
		w.t.Logf("inject a refusal of writes to %s", victim)
	case "stop":
		w.t.Logf("call StopProvider at the write to %s (carried out: %t)", victim, m.late)
		m.interrupt = func() { w.tf.interrupt((*process).stop) }
	case "cancel":
		w.t.Logf("cancel the call at the write to %s (carried out: %t)", victim, m.late)
		m.interrupt = func() { w.tf.interrupt(func(p *process) { p.cancel() }) }
	}
	if m.interrupt != nil {
		w.expectFaultsEverywhere()
	}
	return m
}

func (w *world) arm(m *mishap) {
	for _, method := range []string{http.MethodPatch, http.MethodPut, http.MethodDelete} {
		w.proxy.Add(faults.Rule{Method: method, Except: "dryRun", Fault: m.serve})
	}
}

// await returns once the server has finished the write that it is at, whether or not the provider waited for it.
func (m *mishap) await() {
	m.writing.Lock()
	defer m.writing.Unlock()
}

func (m *mishap) serve(w http.ResponseWriter, r *http.Request, forward http.Handler) {
	// The server notices a closed connection only once the body has been read.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	m.writing.Lock()
	defer m.writing.Unlock()
	switch {
	case path.Base(r.URL.Path) != m.victim.name:
		relay(carryOut(r, forward), w)
	case m.interrupt == nil:
		m.struck.Store(true)
		faults.Status(http.StatusForbidden, injectedRefusal)(w, r, forward)
	case m.late:
		answer := carryOut(r, forward)
		m.strike(r)
		relay(answer, w)
	default:
		m.strike(r)
		relay(carryOut(r, forward), w)
	}
}

func (m *mishap) strike(r *http.Request) {
	m.struck.Store(true)
	m.interrupt()
	select {
	case <-r.Context().Done():
	case <-time.After(answerDelay):
	}
}

// carryOut has the server finish a write, unless the client has left before it begins.
func carryOut(r *http.Request, forward http.Handler) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	if r.Context().Err() == nil {
		forward.ServeHTTP(answer, r.WithContext(context.WithoutCancel(r.Context())))
	}
	return answer
}

func relay(answer *httptest.ResponseRecorder, w http.ResponseWriter) {
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	// A client that has left needs no answer.
	_, _ = answer.Body.WriteTo(w)
}
