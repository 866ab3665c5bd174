package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"clustertrail/shared/incident"
)

// PagerDuty is the kind under which Engine.Pagers holds the pager for the routes' pagerduty key.
const PagerDuty = "pagerduty"

// Pager is a destination beside Slack. It keeps one alert for each key, so a page may be sent twice.
// The engine decides what to send and when to try again.
//
// To add one, write a package like internal/pagerduty. Then add its key to a route in package config,
// its name in route.go, and a line to functions/notify.
type Pager interface {
	// Page makes one request. An error that wraps ErrPageRefused is not tried again; any other is.
	Page(context.Context, Page) error
}

// ErrPageRefused means that a pager will never accept a page as it is.
var ErrPageRefused = errors.New("the page was refused")

// PageAction is what a page does to its alert.
type PageAction string

// The actions of a page.
const (
	Trigger      PageAction = "trigger"
	AckAlert     PageAction = "acknowledge"
	ResolveAlert PageAction = "resolve"
)

// Page is one request to a pager.
type Page struct {
	// Target is the name that the route gives, such as a PagerDuty service's.
	Target string
	// Key identifies the alert.
	Key    string
	Action PageAction
	// Card is what the alert is about. For a Trigger without an incident, Notice says it all.
	Card   Card
	Notice string
	// For is the row of the card whose route names the target. It is nil if the card's own route does.
	For *incident.Row
}

// alert is one of an incident's alerts that may be open at a pager.
type alert struct {
	// Pager is KIND/NAME.
	Pager    string            `json:"pager"`
	Key      string            `json:"key"`
	Severity incident.Severity `json:"severity"`
	// Sent is the last action that the pager accepted. It is empty between the alert's record and its trigger.
	Sent PageAction `json:"sent,omitempty"`
	// Refused is the last action that the pager refused for good, at RefusedAt.
	Refused   PageAction `json:"refused,omitempty"`
	RefusedAt time.Time  `json:"refused_at,omitzero"`
}

// deservesAnotherTry reports whether the alert never opened, and its incident has got worse since or still goes on
// an hour later. What was refused is usually the key, which may have been mended.
func (a alert) deservesAnotherTry(inc *incident.Incident) bool {
	return a.Refused == Trigger &&
		(inc.Latest(urgent...).At.After(a.RefusedAt) || inc.Alive.After(a.RefusedAt.Add(budgetWindow)))
}

// pageStep is an action to take on an alert, which may be new.
type pageStep struct {
	alert  alert
	action PageAction
}

// planPages returns the steps that make the alerts match the incident. Pagers are those that it should be open at.
func planPages(inc *incident.Incident, pagers []string, alerts []alert, now time.Time) []pageStep {
	severity := inc.InMessage().Severity
	var steps []pageStep
	current := map[string]string{}
	for _, pager := range pagers {
		want := Trigger
		if inc.Hushed(now) || !inc.AwaitsAck() || inc.Place.PagedFor[pager].Acked {
			want = AckAlert
		}
		last, found := lastAlert(alerts, pager)
		// A pager does not ring twice for one alert, so bad news needs a new one. The end of a mute is not bad news.
		ackedButWorse := last.Sent == AckAlert && inc.Latest(callsAgain...).What != incident.Silenced
		worse := ackedButWorse || severity.Rank() > last.Severity.Rank()
		switch {
		case want == Trigger && (!found || worse):
			last = alert{Pager: pager, Key: fmt.Sprintf("%s-%d", inc.ID, inc.Seq()), Severity: severity}
			steps = append(steps, pageStep{last, Trigger})
		case want == Trigger && last.deservesAnotherTry(inc):
			steps = append(steps, pageStep{last, Trigger})
		case !found || last.Sent == want || last.Refused == want:
		case want == AckAlert || last.Sent == "":
			steps = append(steps, pageStep{last, want})
		}
		current[pager] = last.Key
	}
	for _, old := range alerts {
		if old.Key != current[old.Pager] {
			steps = append(steps, pageStep{old, ResolveAlert})
		}
	}
	return steps
}

// callsAgain are the entries after which an acknowledged alert rings again, and the mute that can come after them.
var callsAgain = []incident.Happening{incident.Reopened, incident.Escalated, incident.Spread, incident.Silenced}

func lastAlert(alerts []alert, pager string) (alert, bool) {
	for _, a := range slices.Backward(alerts) {
		if a.Pager == pager {
			return a, true
		}
	}
	return alert{}, false
}
