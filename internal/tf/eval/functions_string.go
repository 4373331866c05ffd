package eval

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"hash"
	"net/url"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// addStringFunctions adds the engines' string functions that cty does not have.
func addStringFunctions(functions map[string]function.Function) {
	for name, convert := range map[string]func(string) string{
		"basename":     path.Base,
		"dirname":      path.Dir,
		"urlencode":    url.QueryEscape,
		"base64encode": func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) },
		"md5":          digest(md5.New),
		"sha1":         digest(sha1.New),
		"sha256":       digest(sha256.New),
		"sha512":       digest(sha512.New),
	} {
		functions[name] = simple(cty.String, func(args []cty.Value) (cty.Value, error) {
			return cty.StringVal(convert(args[0].AsString())), nil
		}, cty.String)
	}
	for name, test := range map[string]func(text, part string) bool{
		"startswith": strings.HasPrefix, "endswith": strings.HasSuffix, "strcontains": strings.Contains,
	} {
		functions[name] = simple(cty.Bool, func(args []cty.Value) (cty.Value, error) {
			return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
		}, cty.String, cty.String)
	}
	functions["base64decode"] = simple(cty.String, func(args []cty.Value) (cty.Value, error) {
		text, err := base64.StdEncoding.DecodeString(args[0].AsString())
		if err != nil || !utf8.Valid(text) {
			return cty.NilVal, errors.New("the argument is not text in base64")
		}
		return cty.StringVal(string(text)), nil
	}, cty.String)
}

// simple makes a function whose arguments are known and not null when it runs.
func simple(result cty.Type, run func(args []cty.Value) (cty.Value, error), params ...cty.Type) function.Function {
	spec := &function.Spec{
		Type: function.StaticReturnType(result),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return run(args) },
	}
	for _, param := range params {
		spec.Params = append(spec.Params, function.Parameter{Name: "value", Type: param})
	}
	return function.New(spec)
}

func digest(start func() hash.Hash) func(string) string {
	return func(text string) string {
		sum := start()
		sum.Write([]byte(text))
		return hex.EncodeToString(sum.Sum(nil))
	}
}

func replaceFunc() function.Function {
	return simple(cty.String, func(args []cty.Value) (cty.Value, error) {
		if pattern, ok := slashedPattern(args[1].AsString()); ok {
			return stdlib.RegexReplace(args[0], cty.StringVal(pattern), args[2])
		}
		return stdlib.Replace(args[0], args[1], args[2])
	}, cty.String, cty.String, cty.String)
}

// slashedPattern returns the regular expression in a search text of the form /.../.
func slashedPattern(search string) (string, bool) {
	if len(search) < 2 || search[0] != '/' || search[len(search)-1] != '/' {
		return "", false
	}
	return search[1 : len(search)-1], true
}
