package settings

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Path is a file or folder, with a leading "~/" expanded.
type Path string

// A URL is the base address of a service: http or https, with no trailing slash.
type URL string

// A Secret is hidden wherever it would appear in a result, a log or a printed config.
type Secret string

var errURL = errors.New("must be a URL that starts with http:// or https:// and has no ? or #")

// set parses text into the field, which is left alone on an error.
func (s Setting) set(text string, env Environ) error {
	value := reflect.New(s.field.Type()).Elem()
	if err := s.parse(value, text, env); err != nil {
		return err
	}
	s.field.Set(value)
	return nil
}

func (s Setting) parse(v reflect.Value, raw string, env Environ) error {
	text := strings.TrimSpace(raw)
	switch p := v.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		if err := p.UnmarshalText([]byte(text)); err != nil {
			return fmt.Errorf("is not valid: %w", err)
		}
	case *Secret:
		// A password may end in a space, but a line end comes from the file that held it.
		*p = Secret(strings.TrimRight(raw, "\r\n"))
	case *Path:
		*p = Path(env.ExpandHome(text))
	case *URL:
		u, err := url.Parse(text)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.ContainsAny(text, "?#") {
			return errURL
		}
		*p = URL(strings.TrimRight(u.String(), "/"))
	case *bool:
		b, ok := ParseBool(text)
		if !ok {
			return fmt.Errorf("must be true or false, not %q", text)
		}
		*p = b
	case *int:
		n, err := strconv.Atoi(text)
		if err != nil {
			return fmt.Errorf("must be a whole number, not %q", text)
		}
		*p = n
		return s.within(float64(n), text)
	case *float64:
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return fmt.Errorf("must be a number, not %q", text)
		}
		*p = n
		return s.within(n, text)
	case *time.Duration:
		d, err := ParseDuration(text)
		if err != nil {
			return err
		}
		*p = d
		return s.within(d.Seconds(), text)
	default:
		if v.Kind() == reflect.Slice {
			return s.parseList(v, text, env)
		}
		return s.parseString(v, text)
	}
	return nil
}

func (s Setting) parseList(v reflect.Value, text string, env Environ) error {
	items := split(text)
	if len(items) == 0 {
		return errors.New("is set but lists nothing")
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if err := s.parse(v.Index(i), item, env); err != nil {
			return err
		}
	}
	return nil
}

func (s Setting) parseString(v reflect.Value, text string) error {
	if len(s.Enum) > 0 {
		i := slices.IndexFunc(s.Enum, func(e string) bool { return strings.EqualFold(e, text) })
		if i < 0 {
			return fmt.Errorf("must be one of %s, not %q", strings.Join(s.Enum, ", "), text)
		}
		text = s.Enum[i]
	}
	v.SetString(text)
	return nil
}

func (s Setting) within(n float64, text string) error {
	if low, err := strconv.ParseFloat(s.min, 64); err == nil && n < low {
		return fmt.Errorf("must be at least %s, not %s", s.min, text)
	}
	if high, err := strconv.ParseFloat(s.max, 64); err == nil && n > high {
		return fmt.Errorf("must be at most %s, not %s", s.max, text)
	}
	return nil
}

// ParseDuration reads a length of time as people write it. A bare number is seconds.
// Its error continues a sentence that starts with the name of a setting.
func ParseDuration(text string) (time.Duration, error) {
	compact := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if _, err := strconv.ParseFloat(compact, 64); err == nil {
		compact += "s"
	}
	duration, err := time.ParseDuration(compact)
	if err != nil || duration < 0 {
		return 0, fmt.Errorf("must be seconds or a duration such as 90s or 5m, not %q", text)
	}
	return duration, nil
}

// ParseBool reads a yes or a no as people and models write them.
func ParseBool(text string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "t", "1", "yes", "y", "on":
		return true, true
	case "false", "f", "0", "no", "n", "off":
		return false, true
	}
	return false, false
}
