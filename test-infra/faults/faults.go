package faults

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net"
	"net/http"
	"net/http/httptest"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Fault serves a request in the cluster's place. forward leads to the cluster.
type Fault func(w http.ResponseWriter, r *http.Request, forward http.Handler)

// Status answers with a Kubernetes error, and forwards nothing.
func Status(code int, message string) Fault {
	status := apierrors.NewGenericServerResponse(code, "", schema.GroupResource{}, "", "", 0, false).ErrStatus
	status.APIVersion, status.Kind, status.Message, status.Details = "v1", "Status", message, nil
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(code)
		// A client that has left needs no answer.
		_ = json.NewEncoder(w).Encode(status)
	}
}

// Page answers with a web page, as a gateway does, and forwards nothing.
func Page(code int, text string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(code)
		fmt.Fprintf(w, "<!DOCTYPE html><html><body><p>%s</p></body></html>", html.EscapeString(text))
	}
}

// Reset resets the connection, and forwards nothing.
func Reset(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	connection, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	if tcp, ok := connection.(*net.TCPConn); ok {
		// If this fails, the connection ends in an orderly way, which is still no answer.
		_ = tcp.SetLinger(0)
	}
	connection.Close()
}

// LoseAnswer lets the cluster carry out the request, then resets the connection.
func LoseAnswer(w http.ResponseWriter, r *http.Request, forward http.Handler) {
	forward.ServeHTTP(httptest.NewRecorder(), r)
	Reset(w, r, forward)
}

// Hang says nothing until the client gives up or the test ends.
func Hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	// The server notices a closed connection only once the body has been read.
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

// Cut forwards the request, and breaks the answer off once it has that many bytes of body.
func Cut(bytes int) Fault {
	return func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		forward.ServeHTTP(&cutWriter{w, bytes}, r)
	}
}

type cutWriter struct {
	http.ResponseWriter
	left int
}

func (c *cutWriter) Write(data []byte) (int, error) {
	n, err := c.ResponseWriter.Write(data[:min(len(data), c.left)])
	c.left -= n
	if err == nil && c.left == 0 {
		// The connection ends whether or not this arrives.
		_ = http.NewResponseController(c.ResponseWriter).Flush()
		return n, io.ErrClosedPipe
	}
	return n, err
}

func (c *cutWriter) Unwrap() http.ResponseWriter { return c.ResponseWriter }
