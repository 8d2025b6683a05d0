package yamldoc

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

const mergeKey = "<<"

var (
	errNotFinite = errors.New("JSON has no infinity or NaN; quote the value if it is text")
	errWrongTag  = errors.New("a value does not fit its !! tag")

	decimalPattern = regexp.MustCompile(`^(?:\+|(-))?(?:0*([0-9]+)(?:\.([0-9]*))?|\.([0-9]+))([eE][-+]?[0-9]+)?$`)
)

// resolveScalar gives a scalar the meaning that kubectl gives it. Dates, and values with other tags, are text.
func resolveScalar(node *yaml.Node) (any, error) {
	if node.Style == 0 {
		return resolvePlain(node.Value)
	}
	// An untagged scalar in quotes or in a block has the tag !!str.
	switch node.Tag {
	case "!!binary":
		data, err := base64.StdEncoding.DecodeString(node.Value)
		if err != nil {
			return nil, errWrongTag
		}
		return string([]rune(string(data))), nil
	case "!!null", "!!bool", "!!int", "!!float":
		value, err := resolvePlain(node.Value)
		if err == nil && !fitsTag(value, node.Tag) {
			err = errWrongTag
		}
		return value, err
	}
	return node.Value, nil
}

func fitsTag(value any, tag string) bool {
	switch value := value.(type) {
	case nil:
		return tag == "!!null"
	case bool:
		return tag == "!!bool"
	case json.Number:
		return tag == "!!float" || tag == "!!int" && !strings.Contains(string(value), ".")
	}
	return false
}

func resolvePlain(text string) (any, error) {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return nil, nil
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true, nil
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false, nil
	case ".nan", ".NaN", ".NAN", ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF":
		return nil, errNotFinite
	}
	if !strings.ContainsAny(text[:1], "+-."+digits) {
		return text, nil
	}
	// After a leading point, underscores may only stand between digits.
	if text[0] == '.' {
		if _, err := strconv.ParseFloat(text, 64); err != nil {
			return text, nil
		}
	}
	if number, ok := parseNumber(strings.ReplaceAll(text, "_", "")); ok {
		return number, nil
	}
	return text, nil
}

// parseNumber reads integers in any base that Go's literals have, and decimals in the range of a float64.
func parseNumber(text string) (any, bool) {
	if whole, err := strconv.ParseInt(text, 0, 64); err == nil {
		return json.Number(strconv.FormatInt(whole, 10)), true
	}
	if whole, err := strconv.ParseUint(text, 0, 64); err == nil {
		return json.Number(strconv.FormatUint(whole, 10)), true
	}
	parts := decimalPattern.FindStringSubmatch(text)
	if parts == nil {
		return nil, false
	}
	sign := parts[1]
	whole := cmp.Or(parts[2], "0")
	fraction := cmp.Or(parts[3], parts[4], "0")
	exponent := parts[5]
	number, err := payload.Parse([]byte(sign + whole + "." + fraction + exponent))
	return number, err == nil
}

// keyText spells a key as kubectl does: `on` becomes "true", 0x10 becomes "16", and a fraction has the digits of a float32.
func keyText(node *yaml.Node, key any) (string, bool) {
	switch key := key.(type) {
	case string:
		return key, true
	case bool:
		return strconv.FormatBool(key), true
	case json.Number:
		written := strings.ReplaceAll(cmp.Or(node.Alias, node).Value, "_", "")
		if _, err := strconv.ParseInt(written, 0, 64); err == nil {
			return string(key), true
		}
		rough, err := key.Float64()
		return strconv.FormatFloat(rough, 'g', -1, 32), err == nil
	}
	return "", false
}
