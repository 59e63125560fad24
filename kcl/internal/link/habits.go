package link

import (
	"strings"

	"github.com/weft/weft/internal/engine"
)

var (
	walkers = setOf("typeof catch print dump_to_file dump_all_to_file execute isunique")
	// seekers compare the items of a list with their argument.
	seekers    = setOf("index count")
	textMakers = setOf("str format encode encode_all")
	// textReaders are the methods of strings, and the functions that take text apart or into other text.
	textReaders = setOf(`len list sorted min max ord zip int float capitalize chars count endswith find index isalnum isalpha isdigit islower isspace
		istitle isupper lower upper lstrip rstrip strip replace removeprefix removesuffix rfind rindex rsplit split splitlines startswith title
		decode decode_all validate merge html_escape`)
	textModules = setOf("crypto base32 base64 regex")
	loops       = setOf("for all any map filter")
)

// Habits returns those of a source, and its names and strings, with blanks between them.
func Habits(src string) (words string, h engine.Habits) {
	var all []string
	tokens, sure := lex(src)
	h.Walks = !sure
	loop := false
	isConstant := func(i int) bool {
		return i >= 0 && i < len(tokens) && tokens[i].operand() && tokens[i].kind != name && !tokens[i].closes()
	}
	for i, t := range tokens {
		isCalled := i+1 < len(tokens) && tokens[i+1].is("(")
		isMember := i > 0 && tokens[i-1].is(".")
		if t.kind == name || t.kind == text || t.kind == escaped {
			all = append(all, t.text)
		}
		switch {
		case t.is("==") || t.is("!="):
			h.Walks = h.Walks || !isConstant(i-1) && !isConstant(i+1)
		case t.is("in"):
			isOfConstants := i+1 < len(tokens) && tokens[i+1].is("[") && isConstant(i+2)
			h.Walks = h.Walks || !loop && !isConstant(i-1) && !isOfConstants
			h.ReadsText = h.ReadsText || !loop
			h.ComputesKeys = h.ComputesKeys || loop && i > 1 && tokens[i-2].is(",")
		case t.is("["):
			isFixed := t.pair == i+2 && (tokens[i+1].kind == text || tokens[i+1].kind == number)
			h.ComputesKeys = h.ComputesKeys || i > 0 && !t.first && (tokens[i-1].operand() || tokens[i-1].is("?")) && !isFixed
		case t.is("${"):
			h.MakesText = true
		case t.is(":"):
			h.ReadsText = h.ReadsText || t.up > 0 && tokens[t.up].is("[") && tokens[t.up-1].operand() && !tokens[t.up].first // A slice.
		case t.kind == name:
			h.Walks = h.Walks || walkers[t.text] || seekers[t.text] && isCalled && !isConstant(i+2)
			h.MakesText = h.MakesText || textMakers[t.text] && (isCalled || isMember)
			h.ReadsText = h.ReadsText || textReaders[t.text] && isCalled || textModules[t.text]
		}
		// Only names and commas stand between the word of a loop and its in.
		loop = t.kind != text && loops[t.text] && !isMember || loop && (t.kind == name || t.is(",")) && !t.first
	}
	return strings.Join(all, " "), h
}
