package payload

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math/big"
	"strconv"
	"strings"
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

// Parse reads one JSON value into a tree.
func Parse(text []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON value")
	}
	return respell(tree)
}

// respell rewrites a freshly decoded tree's numbers, in place, to their one spelling.
func respell(tree any) (_ any, err error) {
	switch tree := tree.(type) {
	case json.Number:
		return respellNumber(tree)
	case map[string]any:
		for key, value := range tree {
			if tree[key], err = respell(value); err != nil {
				return nil, err
			}
		}
	case []any:
		for i, item := range tree {
			if tree[i], err = respell(item); err != nil {
				return nil, err
			}
		}
	}
	return tree, nil
}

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
	return spell(exact)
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

func spell(number *big.Float) (json.Number, error) {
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
