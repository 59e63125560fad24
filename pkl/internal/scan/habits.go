package scan

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/engine"
)

var (
	walkers = strings.Fields("is getClass filterIsInstance catch catchOrNull trace converters convertPropertyTransformers files")
	// comparers compare the items of a collection with each other, and seekers with their argument.
	comparers    = strings.Fields("distinct distinctBy isDistinct isDistinctBy toSet Set groupBy")
	seekers      = strings.Fields("contains containsKey containsValue indexOf indexOfOrNull lastIndexOf lastIndexOfOrNull startsWith endsWith")
	keyComputers = strings.Fields("toMap toMapping toTyped getProperty getPropertyOrNull")
	textMakers   = strings.Fields("toString join renderValue renderDocument text bytes")
	// textReaders are the members of String, and what else takes text apart.
	textReaders = strings.Fields(`length lastIndex isBase64 isRegex md5 sha1 sha256 sha256Int base64 base64Decoded base64DecodedBytes chars codePoints
		substring substringOrNull contains matches startsWith endsWith indexOf indexOfOrNull lastIndexOf lastIndexOfOrNull take takeWhile takeLast takeLastWhile
		drop dropWhile dropLast dropLastWhile replaceFirst replaceLast replaceAll replaceFirstMapped replaceLastMapped replaceAllMapped replaceRange
		toUpperCase toLowerCase reverse padStart padEnd split splitLimit capitalize decapitalize encodeToBytes hex size parse parseAll Regex
		sort sortBy sortWith min minBy minWith max maxBy maxWith minOrNull minByOrNull minWithOrNull maxOrNull maxByOrNull maxWithOrNull`)
)

// Habits returns those of a module, and its names and strings, with blanks between them.
func Habits(src string) (words string, h engine.Habits) {
	var all []string
	tokens := lex(src)
	isConstant := func(i int) bool {
		return i >= 0 && i < len(tokens) && (slices.Contains([]string{`"`, "null", "true", "false"}, tokens[i].text) || tokens[i].text[0] >= '0' && tokens[i].text[0] <= '9')
	}
	for i, t := range tokens {
		word, isMember := strings.Trim(t.text, "`"), i > 0 && tokens[i-1].text == "."
		// The tokens of an interpolation lie within their string.
		interpolates := word == `"` && i+1 < len(tokens) && tokens[i+1].start < t.end
		all = append(all, word, t.prefix)
		next := tokens[i+1 : min(i+4, len(tokens))]
		isSubscript := word == "[" && len(next) > 1 && (!next[0].constant || next[1].text != "]")
		takesPairs := word == "for" && len(next) == 3 && next[2].text == ","
		isEquality := (word == "=" || word == "!") && len(next) > 0 && next[0].text == "=" && next[0].start == t.end
		compares := isEquality && !isConstant(i-1) && !isConstant(i+2) || slices.Contains(comparers, word) || isMember && slices.Contains(seekers, word) && !isConstant(i+2)
		h.ComputesKeys = h.ComputesKeys || isSubscript || takesPairs || slices.Contains(keyComputers, word)
		h.Walks = h.Walks || compares || slices.Contains(walkers, word) || t.value == "pkl:reflect"
		h.MakesText = h.MakesText || interpolates || slices.Contains(textMakers, word)
		h.ReadsText = h.ReadsText || slices.Contains(textReaders, word) && (isMember || word == "Regex")
	}
	return strings.Join(all, " "), h
}
