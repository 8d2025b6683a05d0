package cluster

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"sync"
)

// firstDial holds requests back until the first has its connection. Each would otherwise
// make a TLS handshake of its own, and HTTP/2 would then use only one of them.
type firstDial struct {
	once sync.Once
	done chan struct{}
}

// sendRequest sends a request with the client. Every request but the first waits until the first has its connection.
func (f *firstDial) sendRequest(client *http.Client, request *http.Request) (*http.Response, error) {
	ctx, isFirst := request.Context(), false
	f.once.Do(func() { f.done, isFirst = make(chan struct{}), true })
	if !isFirst {
		select {
		case <-f.done:
			return client.Do(request)
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	release := sync.OnceFunc(func() { close(f.done) })
	defer release()
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { release() }}
	return client.Do(request.WithContext(httptrace.WithClientTrace(ctx, trace)))
}
