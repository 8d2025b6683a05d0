package cluster

import (
	"context"
	"sync"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// cache stores one value for each key, and never reuses an earlier error. Concurrent callers share one fetch.
type cache[T any] struct {
	entries sync.Map
}

type entry[T any] struct {
	// turn is the entry's lock. It is a channel, so that a caller can stop waiting when its context ends.
	turn chan struct{}

	value   T
	fetched time.Time
	failure error
	failed  time.Time
}

// startFetch starts the first fetch for a key in the background. getOrFetch waits for that fetch while it runs, and
// fetches again if it has already failed.
func (c *cache[T]) startFetch(ctx context.Context, key string, fetch func() (T, error)) {
	if _, known := c.entries.LoadOrStore(key, newEntry[T]()); known {
		return
	}
	go func() {
		_ = problem.Guard(func() error {
			_, err := c.getOrFetch(ctx, key, time.Time{}, fetch)
			return err
		})
	}()
}

func newEntry[T any]() *entry[T] { return &entry[T]{turn: make(chan struct{}, 1)} }

// getOrFetch returns the value for key, and fetches it unless a fetch that began after since succeeded.
func (c *cache[T]) getOrFetch(ctx context.Context, key string, since time.Time, fetch func() (T, error)) (T, error) {
	var none T
	asked := time.Now()
	stored, _ := c.entries.LoadOrStore(key, newEntry[T]())
	e, _ := stored.(*entry[T])
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
	switch {
	case e.fetched.After(since):
		return e.value, nil
	case e.failed.After(asked):
		return none, e.failure
	}
	began := time.Now()
	value, err := fetch()
	switch {
	case err == nil:
		e.value, e.fetched = value, began
	case ctx.Err() == nil:
		e.failure, e.failed = err, time.Now()
	}
	return value, err
}
