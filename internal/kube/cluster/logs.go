package cluster

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// LogTail returns the last lines of a container's log, from the latest run or the previous run. It returns whole lines
// only. It does not retry, because an unreachable node is unlikely to recover in time.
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
	// Drop the truncated last line, because half of a hidden value would not be redacted.
	if len(text) == mostBytes {
		text = text[:strings.LastIndexByte(text, '\n')+1]
	}
	return text, nil
}
