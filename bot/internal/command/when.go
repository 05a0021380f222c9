package command

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	day        = 24 * time.Hour
	year       = 365 * day
	dateLayout = "2006-1-2"
)

var (
	lengthPart = regexp.MustCompile(`^(\d{1,5}(?:\.\d+)?) ?([a-z]+) ?`)
	units      = map[string]time.Duration{
		"m": time.Minute, "min": time.Minute, "mins": time.Minute, "minute": time.Minute, "minutes": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hrs": time.Hour, "hour": time.Hour, "hours": time.Hour,
		"d": day, "day": day, "days": day,
		"w": 7 * day, "week": 7 * day, "weeks": 7 * day,
		"mo": 30 * day, "month": 30 * day, "months": 30 * day,
		"y": year, "yr": year, "year": year, "years": year,
	}
)

// parseUntil reads "4h", "for 1 day 2 hours" or "until 2026-06-30", at most
// limit from now. A date means the end of that day in now's zone.
func parseUntil(words []string, now time.Time, limit time.Duration) (time.Time, error) {
	text := strings.ToLower(strings.Join(words, " "))
	text = strings.TrimPrefix(strings.TrimPrefix(text, "for "), "until ")

	var hours float64
	if date, err := time.ParseInLocation(dateLayout, text, now.Location()); err == nil {
		hours = date.AddDate(0, 0, 1).Sub(now).Hours()
	} else if hours, err = parseHours(text); err != nil {
		return time.Time{}, err
	}
	switch {
	case hours <= 0:
		return time.Time{}, mistake(fmt.Sprintf("%q is not in the future.", text))
	case hours > limit.Hours():
		return time.Time{}, mistake(fmt.Sprintf("%q is too far off. The limit is %d days.", text, limit/day))
	}
	return now.Add(time.Duration(hours * float64(time.Hour))).Round(time.Second), nil
}

// parseSince reads "7d" or "since 2026-06-01" as the start of a period that ends now.
func parseSince(words []string, now time.Time) (time.Time, error) {
	if len(words) == 0 {
		return now.Add(-usualPeriod), nil
	}
	text := strings.TrimPrefix(strings.ToLower(strings.Join(words, " ")), "since ")
	if date, err := time.ParseInLocation(dateLayout, text, now.Location()); err == nil {
		if date.After(now) {
			return time.Time{}, mistake(fmt.Sprintf("%q is in the future. Give the day on which the period starts, or a length such as 7d.", text))
		}
		return date, nil
	}
	const longerThanAnyHistory = 20 * 365 * 24
	hours, err := parseHours(text)
	return now.Add(-time.Duration(min(hours, longerThanAnyHistory) * float64(time.Hour))), err
}

// parseHours works in floating point, where "99999 weeks" cannot overflow.
func parseHours(text string) (float64, error) {
	var hours float64
	for rest := text; ; {
		part := lengthPart.FindStringSubmatch(rest)
		if part == nil || units[part[2]] == 0 {
			return 0, mistake(fmt.Sprintf("I cannot read %q as a time. Write a length such as 90m, 4h or 2d, or a date as YYYY-MM-DD.", text))
		}
		count, _ := strconv.ParseFloat(part[1], 64) // the pattern admits only numbers
		hours += count * units[part[2]].Hours()
		if rest = rest[len(part[0]):]; rest == "" {
			return hours, nil
		}
	}
}
