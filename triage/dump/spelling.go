package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"time"
)

// This file reads values as a YAML library, a script or an editor writes them again.

// timeLayouts all name their zone: a time without one may be anybody's local time.
var timeLayouts = []string{
	"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04:05Z07", "2006-01-02 15:04Z07:00",
	"20060102 150405Z0700", "Mon, 2 Jan 2006 15:04:05Z0700",
}

var (
	dateThenT = regexp.MustCompile(`(\d)[Tt](\d)`)
	// Go prints a zone's name after its offset.
	zoneOffset = regexp.MustCompile(` ?([+-][\d:]+)(?: [A-Z]+| [+-]\d+)?$`)
	zoneUTC    = regexp.MustCompile(` ?(?i:Z|UTC|GMT)$`)
)

func parseTime(text string) (time.Time, bool) {
	text = zoneUTC.ReplaceAllString(zoneOffset.ReplaceAllString(dateThenT.ReplaceAllString(text, "$1 $2"), "$1"), "Z")
	for _, layout := range timeLayouts {
		if at, err := time.Parse(layout, text); err == nil {
			return at.UTC(), true
		}
	}
	return time.Time{}, false
}

func unreadableTime(text string) error {
	return fmt.Errorf("%.40q is not a time with a zone, such as 2024-02-07T16:45:07Z", text)
}

// timeField matches the end of a JSON key that holds a time in the API, up to where its value starts.
var timeField = regexp.MustCompile(`"\w*(?:[tT]ime|Timestamp|Added|At|[eE]xpiry|notAfter|notBefore)"\s*:\s*$`)

// respellTimes writes an object's times as the API does. What it cannot read stays, and fails to decode.
func respellTimes(data []byte) []byte {
	const shortest, longest, keyRoom = len("20060102T150405Z"), 64, 80
	var out []byte
	copied, end := 0, -1
	for text := range bytes.SplitSeq(data, []byte(`"`)) {
		start := end + 1
		end = start + len(text)
		if start == 0 || len(text) < shortest || len(text) > longest || !mayBeLooseTime(text) {
			continue
		}
		if at, ok := parseTime(string(text)); ok && timeField.Match(data[max(0, start-keyRoom):start-1]) {
			out, copied = at.AppendFormat(append(out, data[copied:start]...), time.RFC3339Nano), end
		}
	}
	if out == nil {
		return data
	}
	return append(out, data[copied:]...)
}

// mayBeLooseTime spares nearly every string the cost of parsing.
func mayBeLooseTime(text []byte) bool {
	asTheAPI := text[10] == 'T' && text[len(text)-1] == 'Z' && len(text) >= len("2006-01-02T15:04:05Z") && text[len(text)-2] != ' '
	return !asTheAPI && ('0' <= text[0] && text[0] <= '9' && (text[4] == '-' || text[8] == 'T') || text[3] == ',')
}

// mostRespellings bounds the work on an object whose every number is quoted.
const mostRespellings = 200

var looseNumber = regexp.MustCompile(`"(-?\d+|true|false)"$|(\d)\.0+$`)

// Unmarshal is [json.Unmarshal] that also takes a whole number or a boolean in quotes, and 7.0 for 7.
// Only the type that is asked for tells those from text, so a value is rewritten once it has failed to decode.
func (c *Capture) Unmarshal(data []byte, object any) error {
	const longestNumber = 24
	for tries := 0; ; tries++ {
		err := json.Unmarshal(data, object)
		wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
		if !ok || tries == mostRespellings || wrong.Offset > int64(len(data)) {
			return err
		}
		start := max(0, wrong.Offset-longestNumber)
		value := data[start:wrong.Offset]
		if !looseNumber.Match(value) {
			return err
		}
		data = slices.Concat(data[:start], looseNumber.ReplaceAll(value, []byte("$1$2")), data[wrong.Offset:])
		reflect.ValueOf(object).Elem().SetZero()
	}
}
