package kubelet

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// logHandler serves the one route of a kubelet's API that pods/log needs.
func (k *Kubelet) logHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/"+k.namespace+"/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		log, err := k.log(r.PathValue("pod"), r.PathValue("container"), r.URL.Query().Get("previous") == "true")
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, shorten(log, r.URL.Query()))
	})
	return mux
}

func (k *Kubelet) log(podName, name string, previous bool) (string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, p := range k.pods {
		i := slices.IndexFunc(p.containers, func(c *container) bool { return c.status.Name == name })
		if p.name == podName && i >= 0 {
			return p.containers[i].log(podName, previous)
		}
	}
	return "", fmt.Errorf("container %q in pod %q is not available", name, podName)
}

// log serves the last run during a back-off. Once the container runs again, that takes previous.
func (c *container) log(podName string, previous bool) (string, error) {
	switch last := c.status.LastTerminationState.Terminated; {
	case previous && last == nil:
		return "", fmt.Errorf("previous terminated container %q in pod %q not found", c.status.Name, podName)
	case previous:
		return c.logs[last.ContainerID], nil
	case c.runs == 0:
		return "", fmt.Errorf("container %q in pod %q is waiting to start", c.status.Name, podName)
	}
	return c.logs[c.status.ContainerID], nil
}

func shorten(log string, query url.Values) string {
	if tail, err := strconv.Atoi(query.Get("tailLines")); err == nil {
		lines := slices.Collect(strings.Lines(log))
		log = strings.Join(lines[max(0, len(lines)-tail):], "")
	}
	if limit, err := strconv.Atoi(query.Get("limitBytes")); err == nil {
		log = log[:min(limit, len(log))]
	}
	return log
}
