package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// quotedWord is a word of an instruction that stands in quotation marks, as a snapshot writes those.
const quotedWord = `\\"(.*?)\\"`

func named(role, name string) string { return role + " " + regexp.QuoteMeta(strconv.Quote(name)) }

func formTasks() map[string]solver {
	return map[string]solver{
		"click-link": func(v *visitor) { v.click(named("clickable", v.asked(`link ` + quotedWord)[0])) },
		"click-checkboxes": func(v *visitor) {
			for name := range strings.SplitSeq(v.asked(`Select (.*) and click`)[0], ", ") {
				if name != "nothing" {
					v.click(named("checkbox", name))
				}
			}
			v.submit()
		},
		"choose-list": func(v *visitor) {
			v.do("select", args{"ref": v.ref("combobox"), "values": v.asked(`Select (.*) from the list`)})
			v.submit()
		},
		"enter-password": func(v *visitor) {
			var fields []args
			for _, field := range v.all(`(@e\d+) textbox`) {
				fields = append(fields, args{"ref": field[0], "text": v.asked(quotedWord)[0]})
			}
			v.do("type", args{"fields": fields})
			v.submit()
		},
		"enter-date": func(v *visitor) {
			date := v.asked(`(\d\d)/(\d\d)/(\d{4})`)
			v.fill("textbox", date[2]+"-"+date[0]+"-"+date[1])
			v.submit()
		},
		"read-table": func(v *visitor) {
			v.fill("textbox", v.asked(`text "` + v.asked(`value of (.*) into`)[0] + ` \| (.*)"`)[0])
			v.submit()
		},
		"copy-paste": func(v *visitor) {
			v.do("click", args{"ref": v.ref(`textbox "" value`), "action": "select"})
			v.do("press", args{"key": "ctrl+c"})
			v.click(`textbox ""\n`)
			v.do("press", args{"key": "ctrl+v"})
			v.submit()
		},
		"highlight-text-2": func(v *visitor) {
			paragraphs := v.all(`(?m)^text "(.*)"$`)[1:]
			v.do("click", args{"action": "select", "text": paragraphs[number(v.asked(`the (\d)\w+ paragraph`)[0])-1][0]})
			v.submit()
		},
		"scroll-text-2": func(v *visitor) {
			v.do("scroll", args{"ref": v.ref("textbox"), "direction": v.asked(`to the (top|bottom) of`)[0]})
			v.submit()
		},
		"email-inbox-forward": func(v *visitor) {
			people := v.asked(`email by (\w+) and forward that email to (\w+)`)
			v.click(`clickable "` + people[0] + " ")
			v.click(`clickable "Forward"`)
			v.fill(`textbox ""\n`, people[1])
			v.click(`clickable "" hint="send`)
		},
		"email-inbox-delete": func(v *visitor) {
			sender := v.asked(`email by (\w+)`)[0]
			v.do("click", args{"ref": v.asked(`clickable "` + sender + ` .*\n *(@e\d+) .*trash`)[0]})
		},
	}
}

func widgetTasks() map[string]solver {
	return map[string]solver{
		"click-menu": func(v *visitor) {
			path := strings.Split(v.asked(`"Select (.*)"`)[0], ">")
			for _, item := range path[:len(path)-1] {
				v.do("click", args{"ref": v.ref(named("menuitem", item)), "action": "hover"})
			}
			v.click(named("menuitem", path[len(path)-1]))
		},
		"click-tab-2": func(v *visitor) {
			link := named("clickable", v.asked(`link ` + quotedWord)[0])
			for _, tab := range v.all(`(@e\d+) tab .*collapsed`) {
				if len(v.all(link)) == 0 {
					v.do("click", args{"ref": tab[0]})
				}
			}
			v.click(link)
		},
		"click-collapsible": func(v *visitor) {
			servetest.Contains(v.t, v.click(`tab "Section`), "expanded")
			v.submit()
		},
		"click-dialog-2": func(v *visitor) {
			label := v.asked(`labeled ` + quotedWord)[0]
			if label == "x" {
				label = "Close"
			}
			v.click(named("button", label))
		},
		"navigate-tree": func(v *visitor) {
			file := named("clickable", v.asked(`named ` + quotedWord)[0])
			for len(v.all(file)) == 0 {
				v.click(`clickable "" hint="[^"]*expandable`)
			}
			v.click(file)
		},
		"use-slider": func(v *visitor) {
			steps := number(v.asked(`Select (-?\d+) with`)[0])
			v.click(`\w+ "".*slider-handle`)
			steps -= number(v.asked(`text "(-?\d+)"`)[0])
			if steps > 0 {
				v.do("press", args{"key": "ArrowUp", "times": steps})
			} else if steps < 0 {
				v.do("press", args{"key": "ArrowDown", "times": -steps})
			}
			v.submit()
		},
		"use-spinner": func(v *visitor) {
			wanted := number(v.asked(`Select (-?\d+) with`)[0])
			arrow := "spinner-up"
			if wanted < 0 {
				arrow = "spinner-down"
			}
			for range max(wanted, -wanted) {
				v.click(`button .*` + arrow)
			}
			v.submit()
		},
		"use-autocomplete": func(v *visitor) {
			ends := v.asked(`starts with ` + quotedWord + `(?: and ends with ` + quotedWord + `)?`)
			v.fill("textbox", ends[0])
			v.click(`clickable "[^"]*` + regexp.QuoteMeta(ends[1]) + `"`)
			v.submit()
		},
		"choose-date": func(v *visitor) {
			date, err := time.Parse("01/02/2006", v.asked(`Select (\S+) as`)[0])
			servetest.Must(v.t, err)
			v.click("textbox")
			for !strings.Contains(v.page, date.Format("January 2006")) {
				v.click(`clickable "Prev"`)
			}
			v.click(named("link", date.Format("2")))
			v.submit()
		},
		"social-media": func(v *visitor) {
			wanted := v.asked(`user (@\w+), click on the ` + quotedWord)
			icon, inMenu := strings.ToLower(wanted[1]), false
			if !slices.Contains([]string{"reply", "retweet", "like"}, icon) {
				icon, inMenu = "more", true
			}
			v.do("click", args{"ref": v.asked(`(?s)text "\S+ ` + wanted[0] + ` .*?(@e\d+) clickable "" hint="` + icon)[0]})
			if inMenu {
				v.click(`clickable "` + wanted[1])
			}
		},
	}
}

// A shape is a line of a drawing, described in the words of the tasks.
type shape struct {
	ref   string
	words []string
}

func (v *visitor) shapes() []shape {
	colours := map[string]string{
		"#ff0000": "red",
		"#008000": "green",
		"#0000ff": "blue",
		"#00ffff": "aqua",
		"#000000": "black",
		"#ff00ff": "magenta",
		"#ffff00": "yellow",
	}
	kinds := map[string]string{"rect": "rectangle", "polygon": "triangle", "circle": "circle"}
	var shapes []shape
	for _, line := range v.all(`(@e\d+) (\w+) "(.?)".* color=(\S+) at=\S+ size=\d+x(\d+)`) {
		words := []string{"item", colours[line[3]], "small"}
		if number(line[4]) > 15 {
			words[2] = "large"
		}
		switch text := line[2]; {
		case text == "":
			words = append(words, "shape", kinds[line[1]])
		case strings.ContainsAny(text, "0123456789"):
			words = append(words, "digit", "number", text)
		default:
			words = append(words, "letter", text)
		}
		shapes = append(shapes, shape{line[0], words})
	}
	return shapes
}

func drawingTasks() map[string]solver {
	return map[string]solver{
		"click-shape": func(v *visitor) {
			wanted := strings.Fields(v.asked(`Click on a (.*)"`)[0])
			for _, s := range v.shapes() {
				if !slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(s.words, word) }) {
					v.do("click", args{"ref": s.ref})
					return
				}
			}
		},
		"identify-shape": func(v *visitor) { v.click(`button "(?i:` + strings.Join(v.shapes()[0].words[3:], "|") + `)"`) },
		"click-shades": func(v *visitor) {
			channel := slices.Index([]string{"red", "green", "blue"}, v.asked(`shades of (\w+)`)[0])
			for _, patch := range v.all(`(@e\d+) clickable "" color=#(..)(..)(..)`) {
				if slices.Max(patch[1:]) == patch[1+channel] {
					v.do("click", args{"ref": patch[0]})
				}
			}
			v.submit()
		},
		"use-colorwheel-2": func(v *visitor) {
			v.fill("textbox", strings.ToUpper(v.asked(`swatch color=#(\w+)`)[0]))
			v.do("press", args{"key": "Tab"}) // the picker covers the button
			v.submit()
		},
		"grid-coordinate": func(v *visitor) {
			wanted := v.asked(`coordinate \((-?\d),(-?\d)\)`)
			origin, corner := v.box("line"), v.box("circle") // the first point is two steps up and left
			step := (origin.x - corner.x) / 2
			v.do("click", args{"coordinate": []int{origin.x + step*number(wanted[0]), origin.y - step*number(wanted[1])}})
		},
		"ascending-numbers": func(v *visitor) {
			var places []box // the numbers are masked after the first click
			for n := 1; n <= 5; n++ {
				places = append(places, v.box(named("clickable", strconv.Itoa(n))))
			}
			for _, place := range places {
				v.do("click", args{"coordinate": []int{place.x, place.y}})
			}
		},
		"drag-box": func(v *visitor) {
			small, large := v.box(`"s"`), v.box(`"L"`)
			v.do("click", args{"action": "drag", "coordinate": []int{small.x, small.y}, "to": fmt.Sprintf("%d,%d", large.x, large.y)})
			v.submit()
		},
		"drag-circle": func(v *visitor) {
			way := map[string][2]int{"left": {-1, 0}, "right": {1, 0}, "up": {0, -1}, "down": {0, 1}}[v.asked(`circle (\w+) then`)[0]]
			circle := v.box(`circle ""`)
			v.do("click", args{"action": "drag", "ref": v.ref("circle"), "to": []int{circle.x + 25*way[0], circle.y + 25*way[1]}})
			v.submit()
		},
		"drag-items-grid": func(v *visitor) {
			wanted := v.asked(`Drag (\S+) (?:to the )?(.*?)(?: by one)?\."`)
			items := v.all(`(@e\d+) \w+ "(\S+)"`)
			from := slices.IndexFunc(items, func(item []string) bool { return item[1] == wanted[0] })
			to := slices.Index([]string{
				"top left",
				"top center",
				"top right",
				"center left",
				"center",
				"center right",
				"bottom left",
				"bottom center",
				"bottom right",
			}, wanted[1])
			if to < 0 {
				to = from + map[string]int{"up": -3, "down": 3, "left": -1, "right": 1}[wanted[1]]
			}
			v.do("click", args{"action": "drag", "ref": items[from][0], "to": items[to][0]})
		},
		"drag-items": func(v *visitor) {
			wanted := v.asked(`Drag (\S+) (.*)"`)
			items := v.all(`(@e\d+) \w+ "(\S+)"`)
			from := slices.IndexFunc(items, func(item []string) bool { return item[1] == wanted[0] })
			places := map[string]int{
				"top":    0,
				"bottom": 4,
				"up":     from - 1,
				"down":   from + 1,
				"1st":    0,
				"2nd":    1,
				"3rd":    2,
				"4th":    3,
				"5th":    4,
			}
			to := places[find(v.t, `(top|bottom|up|down|\d\w\w)`, wanted[1])]
			v.do("click", args{"action": "drag", "ref": items[from][0], "to": items[to][0]})
		},
	}
}
