package morph

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func widgetWith(t *testing.T, spec string) map[string]any { return widget(parsed(t, spec)) }

// hiddenIn returns the paths at which a view of the object has a placeholder.
func hiddenIn(object map[string]any, options Options) []string {
	return Texts(CopiedPlaceholders(Show(object, nil, options, nil).Object))
}

func TestACredentialIsHiddenByItsName(t *testing.T) {
	for spec, want := range map[string]string{
		`{"adminPassword": "a"}`:                              "spec.adminPassword",
		`{"PGPASSWORD": 1234}`:                                "spec.PGPASSWORD",
		`{"DB_PASS": "a"}`:                                    "spec.DB_PASS",
		`{"x-api-key": "a"}`:                                  "spec.x-api-key",
		`{"HOOK_SECRET": "a"}`:                                "spec.HOOK_SECRET",
		`{"clientSecret": "a"}`:                               "spec.clientSecret",
		`{"hookSecret": "0123456789abcdef01234567"}`:          "spec.hookSecret",
		`{"secret": "No+Name"}`:                               "spec.secret",
		`{"password": "$2a$10$abc"}`:                          "spec.password",
		`{"tokens": ["a"]}`:                                   "spec.tokens[0]",
		`{"password": {"value": "a"}}`:                        "spec.password.value",
		`{"with": [{"name": "Authorization", "value": "a"}]}`: "spec.with[0].value",
		`{"args": ["--auth-token", "a", "--level", "b"]}`:     "spec.args[1]",
	} {
		assert.Equal(t, []string{want}, hiddenIn(widgetWith(t, spec), Options{}), spec)
	}
}

func TestWhatOnlyRefersToACredentialIsShown(t *testing.T) {
	for _, spec := range []string{
		`{"secretName": "login", "existingSecret": "login", "secret": "shop/login", "imagePullSecrets": ["registry"]}`,
		`{"passwordFile": "a", "tokenTTL": "1h", "maxTokens": 5, "bypass": "a", "password": {"name": "login", "key": "password"}}`,
		`{"automountServiceAccountToken": false, "useToken": "true", "password": ""}`,
		`{"password": "$(PASSWORD)", "token": "/var/run/secrets/token", "apiKey": "{{ .key }}"}`,
		`{"data": [{"secretKey": "password", "remoteRef": {"key": "a"}}]}`,
		`{"args": ["--tls-secret", "tls", "--ask-password", "--verbose"], "a.test/auth-secret": "login"}`,
		`{"openAPIV3Schema": {"description": "As in password=example."}}`,
	} {
		assert.Empty(t, hiddenIn(widgetWith(t, spec), Options{}), spec)
	}
}

func TestACredentialIsFoundInAText(t *testing.T) {
	const key = "-----BEGIN EC PRIVATE KEY-----\nMHc=\n-----END EC PRIVATE KEY-----\n"
	for text, want := range map[string]string{
		"--password=&s3": "&s3", "--password==s3": "=s3", "--token [s3": "[s3", "DB_PASSWORD={s3": "{s3",
		"--password=s3cr3t":                      "s3cr3t",
		"run -v --api-token s3cr3t --now":        "s3cr3t",
		"Server=db;Password=s3cr3t;Port=1":       "s3cr3t",
		"[db]\npassword = 's3 cr3t'\n":           "s3 cr3t",
		"db:\n  password: s3cr3t\n":              "s3cr3t",
		`{"user":"a","password":"s3cr3t"}`:       "s3cr3t",
		"https://a.test/hook?token=s3cr3t&b=1":   "s3cr3t",
		"postgres://app:s3/cr3t@db/shop":         "s3/cr3t",
		"redis://:s3cr3t@cache":                  "s3cr3t",
		"app:s3cr3t@tcp(db:3306)/shop":           "s3cr3t",
		`curl -H "Authorization: Bearer s3cr3t"`: "s3cr3t",
		encode("user: a\npassword: s3cr3t"):      "s3cr3t",
		key:                                      key,
		encode(key):                              key,
	} {
		assert.Equal(t, []string{want}, Credentials(text), text)
	}
	for _, text := range []string{
		"--password-file=/etc/word", "--password=$(WORD)", `mysql --password="$WORD"`, "--tls-secret=shop/tls", "password:\n  name: login\n",
		"example.test/token:1.2", "docker://app:1@sha256:0f", "https://a.test:443/users/a@b.test", "ssh://git@a.test:22/b", "postgres://app:${WORD}@db",
		`if token == "a"`, "-----BEGIN CERTIFICATE-----", "---", "--", "a=", ":",
	} {
		assert.Empty(t, Credentials(text), text)
	}
}

func TestAToolsCopyOfHiddenValuesIsHidden(t *testing.T) {
	for kind, copied := range map[string]string{"Secret": `{"stringData":{"a":"b"}}`, "Pod": `{"env":[{"name":"A","value":"b"}]}`} {
		annotations := map[string]any{"original": copied, "team": "shop"}
		object := map[string]any{"apiVersion": "v1", "kind": kind, "metadata": map[string]any{"annotations": annotations}}
		assert.Equal(t, []string{"metadata.annotations.original"}, hiddenIn(object, Options{}), kind)
	}
}

func TestOnlyAPathThatSinglesOutACredentialShowsIt(t *testing.T) {
	object := widgetWith(t, `{"containers": [{"env": [{"name": "TOKEN", "value": "a"}]}]}`)
	assert.NotEmpty(t, hiddenIn(object, Options{Visible: paths(t, "spec", "spec.containers[*].env[*].value")}))
	assert.Empty(t, hiddenIn(object, Options{Visible: paths(t, `spec.containers[*].env[name="TOKEN"].value`)}))
}

func TestASensitiveValueIsHiddenInEverySpelling(t *testing.T) {
	const value = `s3<cr3t "w0rd"/long`
	quoted, err := json.Marshal(value)
	require.NoError(t, err)
	wrapped := encode(strings.Repeat("a", 50) + value)
	for _, holder := range []any{
		"--licence=" + value, string(quoted), "?a=s3%3Ccr3t+%22w0rd%22%2Flong", map[string]any{value: "ann"},
		encode(value), encode("a" + value + "b"), encode("ab" + value), encode("a" + encode("user:"+value)), wrapped[:76] + "\n" + wrapped[76:],
		"key: " + strings.Replace(value, " ", "\n  ", 1),
	} {
		object := widget(map[string]any{"it": holder, "other": "s3"})
		for _, shape := range []Shape{Shallow, Compact, Hashicorp} {
			assert.Equal(t, []string{"spec.it"}, hiddenIn(object, Options{Values: []string{value, ""}, Shape: shape}), holder)
		}
	}
	assert.Empty(t, hiddenIn(widget(nil), Options{Values: []string{"shop", "Widget"}}), "what names the object")
}

func TestWhatReplacesASensitiveValueInTheClusterIsHidden(t *testing.T) {
	manifest, live := widgetWith(t, `{"a": "listed"}`), widgetWith(t, `{"a": "rotated"}`)
	visibility := Visibility{Values: []string{"listed"}}
	drifted := WriteDrift(manifest, manifest, Baseline{}.Drift(manifest, live, nil), visibility.Mask(manifest))
	assert.Equal(t, Placeholder, at(t, drifted, "spec.a"))
	for _, stored := range []any{manifest, drifted} {
		assert.Equal(t, []string{"spec.a"}, hiddenIn(live, Options{}.With(visibility.AsIn(stored))))
	}
}

func TestAPlaceholderIsFoundHoweverItWasCopied(t *testing.T) {
	for _, placeholder := range []string{HiddenValue, CountedValue(12)} {
		for _, copied := range []any{
			placeholder, "Basic " + placeholder + " more", map[string]any{placeholder: "a"},
			encode(placeholder), encode("a" + placeholder), encode("ab" + placeholder + "c"), encode(`{"auth":"` + encode("user:"+placeholder)),
			encode(placeholder)[:12] + "\n" + encode(placeholder)[12:],
		} {
			assert.Len(t, CopiedPlaceholders([]any{unknown, copied}), 1, copied)
		}
	}
	assert.Empty(t, CopiedPlaceholders([]any{Placeholder, "(sensitive value here)", "sensitive_object"}))
	assert.Len(t, CopiedPlaceholders([]any{"user:" + Placeholder, encode("user:" + Placeholder + "@db")}), 2)
	assert.Len(t, Placeholders([]any{Placeholder, encode(Placeholder), HiddenValue}), 3)
}
