package helmrelease

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/source/chart"
)

// Status is the state of one revision, as Helm names it.
type Status string

// The statuses that decisions depend on.
const (
	Deployed        Status = "deployed"
	failed          Status = "failed"
	superseded      Status = "superseded"
	uninstalled     Status = "uninstalled"
	pendingInstall  Status = "pending-install"
	pendingUpgrade  Status = "pending-upgrade"
	pendingRollback Status = "pending-rollback"
)

func (s Status) isPending() bool {
	return s == pendingInstall || s == pendingUpgrade || s == pendingRollback
}

// record is one revision of a release, in Helm's format.
type record struct {
	Name      string     `json:"name"`
	Namespace string     `json:"namespace"`
	Revision  int        `json:"version"`
	Info      recordInfo `json:"info"`
	// Chart has the top chart alone, and Config the values that the user gave.
	Chart    json.RawMessage `json:"chart,omitempty"`
	Config   json.RawMessage `json:"config,omitempty"`
	Manifest string          `json:"manifest,omitempty"`
	Hooks    json.RawMessage `json:"hooks,omitempty"`
	// ApplyMethod is empty in our own records. The helm program then patches, which takes every object that Helm 3 does.
	ApplyMethod string `json:"apply_method,omitempty"`
}

// recordInfo has its times as text, since Helm 3 writes "" for none.
type recordInfo struct {
	FirstDeployed string `json:"first_deployed,omitempty"`
	LastDeployed  string `json:"last_deployed,omitempty"`
	Deleted       string `json:"deleted,omitempty"`
	Description   string `json:"description,omitempty"`
	Status        Status `json:"status"`
	Notes         string `json:"notes,omitempty"`
}

// largestRecord bounds what a record may unpack to.
const largestRecord = 256 << 20

// decodeRecord reads base64 of gzip of JSON.
func decodeRecord(text []byte) (*record, error) {
	unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(text)))
	if err != nil {
		return nil, err
	}
	var decoded record
	return &decoded, json.NewDecoder(io.LimitReader(unpacked, largestRecord)).Decode(&decoded)
}

// encode packs as tightly as Helm does, since a Secret holds only 1 MiB.
func (r *record) encode() (string, error) {
	var packed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return "", err
	}
	err = errors.Join(json.NewEncoder(writer).Encode(r), writer.Close())
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}

// values returns the record's values as Helm reads them, with every number a float64.
func (r *record) values() map[string]any {
	values := map[string]any{}
	// The record has been decoded, so this is JSON. Anything but a map counts as no values.
	_ = json.Unmarshal(r.Config, &values)
	return values
}

type chartMetadata struct {
	Name       string `json:"name"`
	Version    string `json:"version"`
	AppVersion string `json:"appVersion"`
}

func (r *record) chartMetadata() chartMetadata {
	var recorded struct {
		Metadata chartMetadata `json:"metadata"`
	}
	// A record without a chart has no names to show.
	_ = json.Unmarshal(r.Chart, &recorded)
	return recorded.Metadata
}

func (r *record) hookFiles() ([]chart.File, error) {
	var hooks []struct {
		Path     string `json:"path"`
		Manifest string `json:"manifest"`
	}
	if len(r.Hooks) == 0 {
		return nil, nil
	}
	err := json.Unmarshal(r.Hooks, &hooks)
	files := make([]chart.File, len(hooks))
	for i, hook := range hooks {
		files[i] = chart.File{Path: hook.Path, Text: hook.Manifest}
	}
	return files, err
}

// unixTime is 0 for a time that is missing.
func unixTime(text string) int64 {
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return 0
	}
	return moment.Unix()
}
