package kubectl

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const widgetSchema = `{"type": "object", "x-kubernetes-preserve-unknown-fields": true}`

func TestASwitchChangesNothingAndThePeerTakesTheStateBack(t *testing.T) {
	s := under(t, "terraform")
	apiVersion := s.cluster.CRD(t, "Widget", widgetSchema)
	configure := func(data string) {
		s.manifest("client", configMap("client", data), "timeouts {\ncreate = \"1m\"\n}", "ignore_fields = []")
		s.manifest("server", configMap("server", data), "server_side_apply = true", `sensitive_fields = ["data.a", "data.absent"]`,
			"wait_for {\nfield {\nkey = \"metadata.name\"\nvalue = \"server\"\n}\n}")
		s.manifest("login", secret("login", data))
		s.manifest("script", "apiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: script, annotations: {a.b/c: d}, labels: }\r\ndata:\r\n  long: "+
			strings.Repeat("many words ", 20)+data[:1]+"\r\n  run: |\r\n    no newline ends this", `override_namespace = "@NS@"`)
		s.manifest("widget", fmt.Sprintf(`{apiVersion: %s, kind: Widget, metadata: {name: w, namespace: @NS@},
  spec: {on: yes, half: 0.5, whole: 2.0, large: 12345678901, huge: 1e30, none: [], empty: {}, blank: "", unset: ~, rows: [[1], {a: " b "}], data: {%s}}}`,
			apiVersion, data), `ignore_fields = ["spec.rows.1"]`)
		web := deployment("replicas: 0,", `image: example.test/app, imagePullPolicy: ~, command: [], args: [a, ~, b], unknown: 1, resources: {limits: {cpu: 1000m}}`)
		s.manifest("web", web+" # "+data, "wait_for_rollout = false")
		s.manifest("role", "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: @NS@}}")
		s.manifest("defaulted", "{apiVersion: v1, kind: ConfigMap, metadata: {name: @NS@}, data: {"+data+"}}")
		s.file("version.tf", `resource "kubectl_server_version" "it" {}`)
	}
	versions := func() string {
		return s.kubectl("get", "configmaps,secrets,widgets."+strings.TrimSuffix(apiVersion, "/v1"), "--output", "jsonpath={..resourceVersion}")
	}
	s.use(peer)
	configure(`a: "1", b: "2"`)
	s.Apply()
	s.kubectl("patch", "configmap/client", "--field-manager", "another-team", "--patch", `{"data": {"theirs": "x"}}`)
	before, theirs := versions(), s.stored()

	s.use(own)
	s.RequireEmptyPlan("-refresh=false")
	assert.Empty(t, s.Apply().Warnings)
	assert.Equal(t, before, versions())
	for address, attributes := range theirs {
		delete(attributes, "timeouts")
		assert.Subset(t, s.stored()[address], attributes, address)
	}

	configure(`c: "3", a: "4"`)
	s.Apply()
	assert.Equal(t, `{"a":"4","c":"3","theirs":"x"}`, s.field("configmap/client", ".data"))
	assert.Equal(t, `{"a":"4","c":"3"}`, s.field("configmap/server", ".data"))
	assert.Equal(t, `{"a":"NA==","c":"Mw=="}`, s.field("secret/login", ".data"))
	assert.Equal(t, "no newline ends this|", s.kubectl("get", "configmap/script", "--output", "jsonpath={.data.run}|"))
	assert.Equal(t, "1", s.field("deployment/web", `.metadata.annotations.deployment\.kubernetes\.io/revision`))

	s.use(peer)
	s.RequireEmptyPlan()
	configure(`a: "5"`)
	s.Apply()
	assert.Equal(t, `{"a":"5","theirs":"x"}`, s.field("configmap/client", ".data"))
	assert.Equal(t, `{"a":"5"}`, s.field("configmap/server", ".data"))
	s.use(own)
	s.Destroy()
	assert.Empty(t, s.field("clusterrole/"+s.namespace, ".metadata.uid"))
}

func TestWhatHadDriftedBeforeASwitchIsStillDrift(t *testing.T) {
	s := under(t, "tofu")
	s.use(peer)
	s.manifest("edited", configMap("edited", `a: "1"`))
	s.manifest("emptied", configMap("emptied", `a: "1"`))
	s.manifest("web", deployment("replicas: 0,", `image: example.test/app, env: [{name: A, value: hush-4711}]`), "wait_for_rollout = false")
	s.Apply()
	s.kubectl("patch", "configmap/edited", "--patch", `{"data": {"a": "2"}}`)
	s.kubectl("patch", "configmap/emptied", "--patch", `{"data": null}`)

	s.use(own)
	assert.Equal(t, map[string]string{"kubectl_manifest.edited": "update", "kubectl_manifest.emptied": "update", "kubectl_manifest.web": "no-op"}, s.PlannedActions())
	assert.NotContains(t, s.Destroy().Output, "hush-4711")
}

func TestTheDataSourcesGiveThePeersValues(t *testing.T) {
	s := under(t, "terraform")
	document := func(name string) string { return "{apiVersion: v1, kind: Endpoints, metadata: {name: " + name + "}}" }
	texts := []string{
		"", "# nothing\n", "---\n" + document("a") + "\n---\n---\n" + document("b") + "\n--- # note\n\n" + document("c") + "\n---",
		"\ufeff" + document("a") + "\r\n---\r\nkind: Ingress\r\napiVersion: a.b/v1\r\nmetadata:\r\n  name: b\r\n  namespace: c\r\n",
		"{}\n---\nkind: List\napiVersion: v1\nitems: []\n----\nkind: Policy\napiVersion: v1\nmetadata: {name: x}\nspec: {on: 0644, f: 1.10, big: 10000000, s: '1', t: 2001-01-01, e: é}\n...\n",
	}
	for i, text := range texts {
		s.Write(fmt.Sprintf("texts/%d.yaml", i), text)
		s.file(fmt.Sprintf("%d.tf", i), fmt.Sprintf(`data "kubectl_file_documents" "n%d" { content = file("texts/%d.yaml") }`, i, i))
	}
	template := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: all}\ndata:\n"
	for i, call := range calls {
		template += fmt.Sprintf("  n%d: ${jsonencode(%s)}\n", i, call)
	}
	s.Write("templates/a.yaml", template)
	s.Write("templates/b.yaml", "%{ for name in split(\",\", names) ~}\n---\n"+document("${name}")+"\n%{ endfor ~}\n")
	s.Write("inner.txt", "${upper(x)}")
	s.file("main.tf", `data "kubectl_path_documents" "it" {
  pattern        = "templates/*.yaml"
  vars           = { names = "a,b", word = "loses" }
  sensitive_vars = { word = "Wíns" }
}
data "kubectl_filename_list" "it" { pattern = "./t*/*.yaml" }
data "kubectl_server_version" "it" {}`)
	s.use(peer)
	s.Apply()
	theirs := s.stored()
	s.use(own)
	s.Apply()
	require.Len(t, theirs, len(texts)+3)
	for address, attributes := range theirs {
		for _, argument := range []string{"content", "vars", "disable_template"} {
			delete(attributes, argument)
		}
		assert.Subset(t, s.stored()[address], attributes, address)
	}
}

// calls has one for each function whose result does not change from run to run.
var calls = []string{
	`abs(-2)`, `abspath("x")`, `base64decode("YQ==")`, `base64encode(word)`, `base64gzip(word)`, `base64sha256(word)`, `base64sha512(word)`, `basename("a/b")`,
	`can(tonumber("x"))`, `ceil(1.2)`, `chomp("a\n")`, `chunklist([1, 2, 3], 2)`, `cidrhost("10.0.0.0/24", 3)`, `cidrnetmask("10.0.0.0/20")`,
	`cidrsubnet("10.0.0.0/16", 4, 2)`, `cidrsubnets("10.0.0.0/16", 4, 8)`, `coalesce("", "b")`, `coalescelist([], [1])`, `compact(["", "a"])`,
	`concat([1], [2])`, `contains(["a"], "a")`, `csvdecode("a,b\n1,2")`, `dirname("a/b")`, `distinct([1, 1])`, `element(list("x", "y"), 3)`,
	`file("inner.txt")`, `filebase64("inner.txt")`, `filebase64sha256("inner.txt")`, `filebase64sha512("inner.txt")`, `fileexists("none")`,
	`filemd5("inner.txt")`, `fileset("templates", "*.yaml")`, `filesha1("inner.txt")`, `filesha256("inner.txt")`, `filesha512("inner.txt")`,
	`flatten([[1], [[2]]])`, `floor(1.8)`, `format("%05d %s", 3, word)`, `formatdate("DD MMM YY", "2020-01-02T03:04:05Z")`, `formatlist("%s!", ["a"])`,
	`indent(2, "a\nb")`, `index(["a", "b"], "b")`, `join("-", ["a", "b"])`, `jsondecode("{\"a\": 1}")`, `keys({b = 1, a = 2})`,
	`length(word)`, `length({a = 1})`, `length([1, 2])`, `list(1, "a")`, `log(8, 2)`, `lookup({a = 1}, "a")`, `lookup(map("a", "b"), "c", 1)`, `lower(word)`,
	`map("a", 1, "b", "c")`, `matchkeys(["x", "y"], ["a", "b"], ["b"])`, `max(1, 2)`, `md5(word)`, `merge({a = 1}, {b = 2})`, `min(1, 2)`, `parseint("ff", 16)`,
	`pathexpand("~/x")`, `pow(2, 3)`, `range(3)`, `regex("[a-z]+", "1ab")`, `regexall("a", "aa")`, `replace("a.b", ".", "-")`, `replace("ab", "/(a)/", "$1$1")`,
	`reverse([1, 2])`, `setintersection([1, 2], [2])`, `setproduct([1], ["a"])`, `setsubtract([1, 2], [2])`, `setunion([1], [2])`,
	`sha1(word)`, `sha256(word)`, `sha512(word)`, `signum(-3)`, `slice([1, 2, 3], 1, 2)`, `sort(["b", "a"])`, `split(",", "")`, `strrev(word)`, `substr(word, 1, -1)`,
	`templatefile("inner.txt", {x = "a"})`, `timeadd("2020-01-02T03:04:05Z", "1h")`, `title("a b")`, `tobool("true")`, `tolist(["a", 1])`, `tomap({a = 1})`,
	`tonumber("1")`, `toset(["b", "a"])`, `tostring(1)`, `transpose({a = ["x", "y"], b = ["x"]})`, `trim("-a-", "-")`, `trimprefix("ab", "a")`, `trimspace(" a ")`,
	`trimsuffix("ab", "b")`, `try(tonumber("x"), 1)`, `upper(word)`, `urlencode("a b&")`, `uuidv5("dns", "a")`, `values({a = 1})`, `yamldecode("a: [1, no]")`,
	`yamlencode({a = [1, "b"]})`, `zipmap(["a"], [1])`, `length(uuid())`, `length(timestamp())`, `length(bcrypt("a", 4))`,
}

func TestWorkThatThePeerHadLeftIsDoneAfterASwitch(t *testing.T) {
	s := under(t, "terraform")
	s.use(peer)
	s.manifest("drifted", configMap("drifted", `a: "1"`), "server_side_apply = true")
	s.manifest("frozen", configMap("frozen", `a: "1", dropped: "1"`))
	const service = "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: @NS@}, spec: {selector: {%s}, ports: [{port: %d}]}}"
	s.manifest("web", fmt.Sprintf(service, "app: a, track: old", 80))
	s.Apply()
	s.file("by-hand.yaml", configMap("drifted", `a: by-hand`))
	s.kubectl("apply", "--server-side", "--filename", filepath.Join(s.Dir, "by-hand.yaml"))
	// The server refuses the label and the port, and the peer stores the new texts all the same.
	s.manifest("frozen", strings.Replace(configMap("frozen", `a: "1"`), "metadata: {", "metadata: {labels: {a: 'not valid'}, ", 1))
	s.manifest("web", fmt.Sprintf(service, "app: a", 99999))
	s.ApplyFails("-target", "kubectl_manifest.frozen", "-target", "kubectl_manifest.web")

	s.use(own)
	s.manifest("frozen", configMap("frozen", `a: "1"`))
	s.manifest("web", fmt.Sprintf(service, "app: a", 80))
	s.Apply()
	assert.JSONEq(t, `{"app": "a"}`, s.field("service/web", ".spec.selector"))
	assert.JSONEq(t, `{"a": "1"}`, s.field("configmap/drifted", ".data"))
	assert.JSONEq(t, `{"a": "1"}`, s.field("configmap/frozen", ".data"))
	s.RequireEmptyPlan()
}
