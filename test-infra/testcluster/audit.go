package testcluster

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	auditPolicyFile = "audit-policy.yaml"
	auditLogFile    = "audit.log"

	// auditPolicy keeps the body of a delete, since a delete says there that it is a dry run.
	auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - {level: Request, verbs: [delete, deletecollection]}
  - {level: Metadata, verbs: [create, update, patch]}
`
)

// StartAudited is like Start, but the API server logs every write. AuditLog reads that log.
func StartAudited(ctx context.Context) (*Cluster, error) {
	return startControlPlane(ctx, &controlPlane{audited: true})
}

// prepareAuditLog writes the audit policy and returns the API server's flags for it, if the control plane is audited.
func (p *controlPlane) prepareAuditLog() (flags []string, err error) {
	if !p.audited {
		return nil, nil
	}
	flags = []string{
		"--audit-policy-file=" + p.file(auditPolicyFile),
		"--audit-log-path=" + p.file(auditLogFile),
		// A rotation would lose a reader's place. The size is in megabytes.
		"--audit-log-maxsize=100000",
	}
	return flags, os.WriteFile(p.file(auditPolicyFile), []byte(auditPolicy), 0o600)
}

// A Write is a request that the API server carried out. A dry run is none, and neither is a request that failed.
type Write struct {
	User string
	// Verb is "create", "update", "patch", "delete" or "deletecollection".
	Verb                             string
	Group, Resource, Namespace, Name string
}

// An AuditLog is one reader's place in the API server's audit log.
type AuditLog struct {
	path   string
	offset int64
}

// AuditLog returns a reader of the writes from now on. The cluster must come from StartAudited.
func (c *Cluster) AuditLog(t testing.TB) *AuditLog {
	t.Helper()
	require.True(t, c.plane != nil && c.plane.audited, "only a cluster that came from StartAudited has an audit log")
	log := &AuditLog{path: c.plane.file(auditLogFile)}
	log.readLines(t)
	return log
}

// ReadWrites returns the writes since the last call, in the order in which they ended.
func (l *AuditLog) ReadWrites(t testing.TB) []Write {
	t.Helper()
	var writes []Write
	for line := range bytes.Lines(l.readLines(t)) {
		var event auditEvent
		require.NoError(t, json.Unmarshal(line, &event))
		if event.tookEffect() {
			writes = append(writes, event.write())
		}
	}
	return writes
}

// readLines leaves a line that is still being written for the next call.
func (l *AuditLog) readLines(t testing.TB) []byte {
	t.Helper()
	file, err := os.Open(l.path)
	require.NoError(t, err)
	defer file.Close()
	_, err = file.Seek(l.offset, io.SeekStart)
	require.NoError(t, err)
	text, err := io.ReadAll(file)
	require.NoError(t, err)
	lines := text[:bytes.LastIndexByte(text, '\n')+1]
	l.offset += int64(len(lines))
	return lines
}

type auditEvent struct {
	Verb           string
	RequestURI     string
	User           struct{ Username string }
	ObjectRef      struct{ APIGroup, Resource, Namespace, Name string }
	RequestObject  struct{ DryRun []string }
	ResponseStatus struct{ Code int }
}

func (e auditEvent) tookEffect() bool {
	dryRun := len(e.RequestObject.DryRun) > 0 || strings.Contains(e.RequestURI, "dryRun=")
	return !dryRun && e.ResponseStatus.Code < http.StatusMultipleChoices
}

func (e auditEvent) write() Write {
	return Write{
		User:      e.User.Username,
		Verb:      e.Verb,
		Group:     e.ObjectRef.APIGroup,
		Resource:  e.ObjectRef.Resource,
		Namespace: e.ObjectRef.Namespace,
		Name:      e.ObjectRef.Name,
	}
}
