package migrate

import (
	"encoding/json"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/openapi"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// defaults are values, as JSON, that the server fills in again when they are left out. Each is listed
// under its parent's key and its own. A tool that does not use server-side apply owns them as if it had set them.
var defaults = map[string]string{
	"spec.dnsPolicy": `"ClusterFirst"`, "spec.restartPolicy": `"Always"`, "spec.schedulerName": `"default-scheduler"`,
	"spec.securityContext": `{}`, "spec.terminationGracePeriodSeconds": `30`,
	"spec.progressDeadlineSeconds": `600`, "spec.revisionHistoryLimit": `10`, "spec.podManagementPolicy": `"OrderedReady"`,
	"spec.strategy": `{"rollingUpdate":{"maxSurge":"25%","maxUnavailable":"25%"},"type":"RollingUpdate"}`,
	"spec.persistentVolumeClaimRetentionPolicy": `{"whenDeleted":"Retain","whenScaled":"Retain"}`,
	"spec.sessionAffinity":                      `"None"`, "spec.internalTrafficPolicy": `"Cluster"`, "spec.externalTrafficPolicy": `"Cluster"`,
	"spec.volumeMode": `"Filesystem"`, "spec.completionMode": `"NonIndexed"`, "spec.manualSelector": `false`,

	"containers.resources": `{}`, "containers.terminationMessagePath": `"/dev/termination-log"`, "containers.terminationMessagePolicy": `"File"`,
	"volumeClaimTemplates.status": `{"phase":"Pending"}`, "resourceFieldRef.divisor": `"0"`,
	"ports.protocol": `"TCP"`, "httpGet.scheme": `"HTTP"`, "fieldRef.apiVersion": `"v1"`,
	"configMap.defaultMode": `420`, "secret.defaultMode": `420`, "projected.defaultMode": `420`, "downwardAPI.defaultMode": `420`,
	"webhooks.namespaceSelector": `{}`, "webhooks.objectSelector": `{}`, "webhooks.matchPolicy": `"Equivalent"`,
	"webhooks.timeoutSeconds": `10`, "webhooks.reinvocationPolicy": `"Never"`, "rules.scope": `"*"`,
	"spec.concurrencyPolicy": `"Allow"`, "spec.successfulJobsHistoryLimit": `3`, "spec.failedJobsHistoryLimit": `1`,
	"probe.failureThreshold": `3`, "probe.periodSeconds": `10`, "probe.successThreshold": `1`, "probe.timeoutSeconds": `1`,
}

// equivalentParents maps a parent key to the key under which its defaults are listed.
var equivalentParents = map[string]string{
	"initContainers": "containers", "livenessProbe": "probe", "readinessProbe": "probe", "startupProbe": "probe",
}

// dropDefaults removes default values in place. It visits only the fields that the schema declares, because the table
// does not apply to map keys or free-form content.
func dropDefaults(tree any, schema *openapi.Schema, parent string) {
	if items, ok := tree.([]any); ok {
		for _, item := range items {
			dropDefaults(item, schema.Item(), parent)
		}
	}
	fields, ok := tree.(map[string]any)
	if !ok || schema == nil {
		return
	}
	if stands, ok := equivalentParents[parent]; ok {
		parent = stands
	}
	for key, value := range fields {
		field, declared := schema.Fields[key]
		if declared && isDefault(fields, parent, key) {
			delete(fields, key)
		} else if declared {
			dropDefaults(value, field, key)
		}
	}
}

func isDefault(fields map[string]any, parent, key string) bool {
	switch parent + "." + key {
	case "containers.imagePullPolicy":
		return fields[key] == kinds.DefaultPullPolicy(payload.Text(fields, "image"))
	case "spec.serviceAccount":
		return payload.Equal(fields[key], fields["serviceAccountName"])
	}
	text, err := json.Marshal(fields[key])
	return err == nil && string(text) == defaults[parent+"."+key]
}
