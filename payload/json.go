package payload

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math/big"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// precision is the number of mantissa bits in Terraform's numbers.
const precision = 512

const (
	// exactDigits is how long a whole number may be and surely fit that precision.
	exactDigits = 150
	// longestNumber bounds the text that is read exactly, which takes quadratic time.
	longestNumber = 2000
)

var errNumberRange = errors.New("a number is too large for JSON")

// Parse reads one JSON value into a tree. Of a repeated key the last value counts, and invalid UTF-8 becomes U+FFFD.
func Parse(text []byte) (any, error) {
	// The decoder reads a Buffer in place.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	tree, err := parseValue(decoder)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON value")
	}
	return tree, nil
}

func parseValue(decoder *jsontext.Decoder) (any, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return parseFields(decoder)
	case '[':
		return parseItems(decoder)
	case '"':
		return token.String(), nil
	case '0':
		return respellNumber(json.Number(token.String()))
	case 't', 'f':
		return token.Bool(), nil
	default:
		return nil, nil
	}
}

func parseFields(decoder *jsontext.Decoder) (any, error) {
	fields := map[string]any{}
	for {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() == '}' {
			return fields, err
		}
		key := token.String()
		fields[key], err = parseValue(decoder)
		if err != nil {
			return nil, err
		}
	}
}

func parseItems(decoder *jsontext.Decoder) (any, error) {
	items := []any{}
	for decoder.PeekKind() != ']' {
		item, err := parseValue(decoder)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := decoder.ReadToken()
	return items, err
}

// respellNumber gives a number its one spelling.
func respellNumber(number json.Number) (json.Number, error) {
	text := string(number)
	if !strings.ContainsAny(text, ".eE") && text != "-0" && len(text) <= exactDigits {
		return number, nil
	}
	// The range of a float64 bounds the digits that an exponent can unfold into.
	rough, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return "", errNumberRange
	}
	if rough == 0 {
		return "0", nil
	}
	if len(text) > longestNumber {
		number = json.Number(strconv.FormatFloat(rough, 'g', -1, 64))
	}
	exact, err := parseNumber(number)
	if err != nil {
		return "", err
	}
	return formatNumber(exact)
}

func parseNumber(number json.Number) (*big.Float, error) {
	if whole, err := number.Int64(); err == nil {
		return new(big.Float).SetInt64(whole), nil
	}
	exact, _, err := big.ParseFloat(string(number), 10, precision, big.ToNearestEven)
	if err == nil && exact.IsInf() {
		return nil, errNumberRange
	}
	return exact, err
}

func formatNumber(number *big.Float) (json.Number, error) {
	if number.IsInf() {
		return "", errNumberRange
	}
	if whole, accuracy := number.Int64(); accuracy == big.Exact {
		return json.Number(strconv.FormatInt(whole, 10)), nil
	}
	if number.IsInt() && number.MantExp(nil) <= precision {
		return json.Number(number.Text('f', 0)), nil
	}
	return json.Number(number.Text('f', -1)), nil
}
