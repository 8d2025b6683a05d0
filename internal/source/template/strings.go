package template

import (
	"bytes"
	"compress/gzip"
	"crypto"
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// This file has the functions on strings that no library has.

func bytesOf(text cty.Value) ([]byte, error) { return []byte(text.AsString()), nil }

// digestOf returns the function that hashes what read makes of its argument.
func digestOf(read func(cty.Value) ([]byte, error), algorithm crypto.Hash, encode func([]byte) string) function.Function {
	return define([]cty.Type{cty.String}, nil, func(args []cty.Value) (cty.Value, error) {
		content, err := read(args[0])
		hash := algorithm.New()
		hash.Write(content)
		return cty.StringVal(encode(hash.Sum(nil))), err
	})
}

var base64Gzip = define([]cty.Type{cty.String}, nil, func(args []cty.Value) (cty.Value, error) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte(args[0].AsString()))
	// The flush adds an empty block, which Terraform's result has too.
	err = errors.Join(err, writer.Flush(), writer.Close())
	return cty.StringVal(base64.StdEncoding.EncodeToString(packed.Bytes())), err
})

// replace takes a pattern between slashes for a regular expression.
var replace = define([]cty.Type{cty.String, cty.String, cty.String}, nil, func(args []cty.Value) (cty.Value, error) {
	pattern := args[1].AsString()
	if len(pattern) > 1 && strings.HasPrefix(pattern, "/") && strings.HasSuffix(pattern, "/") {
		return stdlib.RegexReplace(args[0], cty.StringVal(pattern[1:len(pattern)-1]), args[2])
	}
	return stdlib.Replace(args[0], args[1], args[2])
})

var timestamp = define(nil, nil, func([]cty.Value) (cty.Value, error) {
	return cty.StringVal(time.Now().UTC().Format(time.RFC3339)), nil
})
