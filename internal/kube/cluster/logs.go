package cluster

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// LogTail returns the last lines that a container of the pod wrote, in its latest run or the previous one.
// It tries once, since a node that does not answer is no passing fault, and gives whole lines only.
func (h Handle) LogTail(ctx context.Context, container string, previous bool, lines int) (string, error) {
	const mostBytes = 1 << 20
	query := url.Values{"container": {container}, "tailLines": {strconv.Itoa(lines)}, "limitBytes": {strconv.Itoa(mostBytes)}}
	if previous {
		query.Set("previous", "true")
	}
	stream, err := h.Client.openStream(ctx, request{method: http.MethodGet, path: h.urlPath() + "/log", query: query}, h.Client.attemptTimeout)
	if err != nil {
		return "", err
	}
	defer stream.Close()
	read, err := io.ReadAll(io.LimitReader(stream, mostBytes))
	if err != nil {
		return "", err
	}
	text := string(read)
	// A hidden value that was cut in two would not be recognised.
	if len(text) == mostBytes {
		text = text[:strings.LastIndexByte(text, '\n')+1]
	}
	return text, nil
}
