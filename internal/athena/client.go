// Package athena reads a trail through Amazon Athena. Athena scans the files and folds repeated records;
// what they mean is left to the same code that reads files. Only the CLI may import it.
package athena

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/athena"
	"github.com/aws/aws-sdk-go-v2/service/athena/types"

	"clustertrail/internal/awscli"
)

const (
	// attempts is above the SDK's default because an account's users share Athena's request quotas.
	attempts = 8
	// Polls start at firstPoll and double up to slowestPoll.
	firstPoll   = 50 * time.Millisecond
	slowestPoll = 2 * time.Second
	// stopWithin is less than the time that an interrupted command has left.
	stopWithin = 900 * time.Millisecond

	// https://aws.amazon.com/athena/pricing/
	dollarsPerTB = 5
	leastBilled  = 10 << 20
)

// Client runs statements in one workgroup.
type Client struct {
	// WorkGroup and Output may be empty, for the workgroup "primary" and its own place for results.
	WorkGroup, Output string
	// Progress, if set, is told of a running query after each poll.
	Progress func(Execution)
	// Say, if set, is told what the user should hear at once.
	Say func(string)

	aws aws.Config
	api *athena.Client
}

// New returns a client for the configuration's region.
func New(cfg aws.Config) *Client {
	return &Client{aws: cfg, api: athena.NewFromConfig(cfg, func(o *athena.Options) { o.RetryMaxAttempts = attempts })}
}

// Execution is one run of a statement.
type Execution struct {
	ID string
	// State is Athena's, such as RUNNING.
	State   string
	Scanned int64
}

// Cost words what the query has scanned, and its price.
func (e Execution) Cost() string {
	dollars := float64(max(e.Scanned, leastBilled)) / (1 << 40) * dollarsPerTB
	if dollars < 0.01 {
		return size(e.Scanned) + " scanned, under $0.01"
	}
	return fmt.Sprintf("%s scanned, about $%.2f", size(e.Scanned), dollars)
}

func size(bytes int64) string {
	value, units := float64(bytes)/1024, []string{"KB", "MB", "GB", "TB"}
	for value >= 1024 && len(units) > 1 {
		value, units = value/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %s", value, units[0])
}

// statement is SQL with a ? for each parameter. Parameters are SQL too, so they come from literal.
type statement struct {
	sql        string
	parameters []string
}

// failure is a query that Athena ended.
type failure struct {
	Execution
	reason    string
	retryable bool
}

func (f *failure) Error() string {
	if f.State == string(types.QueryExecutionStateCancelled) {
		return fmt.Sprintf("Athena query %s was cancelled (%s): %s", f.ID, f.Cost(), f.reason)
	}
	return fmt.Sprintf("Athena query %s failed: %s", f.ID, f.reason)
}

// run waits for a statement to succeed. A failure that Athena calls passing gets a second try, which costs nothing more.
func (c *Client) run(ctx context.Context, s statement) (Execution, error) {
	execution, err := c.runOnce(ctx, s)
	if failed, ok := errors.AsType[*failure](err); ok && failed.retryable {
		c.say(failed.Error() + ". Trying once more.")
		return c.runOnce(ctx, s)
	}
	return execution, err
}

func (c *Client) runOnce(ctx context.Context, s statement) (Execution, error) {
	if err := ctx.Err(); err != nil {
		return Execution{}, err
	}
	input := &athena.StartQueryExecutionInput{QueryString: &s.sql, ExecutionParameters: s.parameters}
	if c.WorkGroup != "" {
		input.WorkGroup = &c.WorkGroup
	}
	if c.Output != "" {
		input.ResultConfiguration = &types.ResultConfiguration{OutputLocation: &c.Output}
	}
	// An interrupt must not lose the id of a query that has started.
	started, err := c.api.StartQueryExecution(context.WithoutCancel(ctx), input)
	if err != nil && strings.Contains(err.Error(), "output location") {
		return Execution{}, fmt.Errorf("the workgroup has no place for results; give --athena-output s3://BUCKET/PREFIX/, "+
			"or another --athena-workgroup: %w", err)
	} else if err != nil {
		return Execution{}, fmt.Errorf("starting the Athena query: %w", err)
	}
	execution, err := c.await(ctx, aws.ToString(started.QueryExecutionId))
	if _, ended := errors.AsType[*failure](err); err != nil && !ended {
		err = errors.Join(err, c.stop(ctx, execution))
	}
	return execution, err
}

func (c *Client) await(ctx context.Context, id string) (Execution, error) {
	execution := Execution{ID: id}
	for pause := firstPoll; ; pause = min(2*pause, slowestPoll) {
		select {
		case <-ctx.Done():
			return execution, ctx.Err()
		case <-time.After(pause):
		}
		out, err := c.api.GetQueryExecution(ctx, &athena.GetQueryExecutionInput{QueryExecutionId: &id})
		if err != nil {
			return execution, fmt.Errorf("following Athena query %s: %w", id, err)
		}
		if out.QueryExecution == nil || out.QueryExecution.Status == nil {
			continue
		}
		status := out.QueryExecution.Status
		execution.State = string(status.State)
		if statistics := out.QueryExecution.Statistics; statistics != nil {
			execution.Scanned = aws.ToInt64(statistics.DataScannedInBytes)
		}
		switch status.State {
		case types.QueryExecutionStateSucceeded:
			return execution, nil
		case types.QueryExecutionStateFailed, types.QueryExecutionStateCancelled:
			retryable := status.State == types.QueryExecutionStateFailed && status.AthenaError != nil && status.AthenaError.Retryable
			return execution, &failure{execution, aws.ToString(status.StateChangeReason), retryable}
		}
		if c.Progress != nil {
			c.Progress(execution)
		}
	}
}

// stop ends a query that nobody waits for any more, since it would go on costing money.
func (c *Client) stop(ctx context.Context, execution Execution) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopWithin)
	defer cancel()
	if _, err := c.api.StopQueryExecution(ctx, &athena.StopQueryExecutionInput{QueryExecutionId: &execution.ID}); err != nil {
		command := awscli.Command(c.aws.Region, "athena stop-query-execution --query-execution-id %s", execution.ID)
		return fmt.Errorf("the query may still be running; stop it with: %s: %w", command, err)
	}
	c.say(fmt.Sprintf("Stopped Athena query %s: %s.", execution.ID, execution.Cost()))
	return nil
}

func (c *Client) say(text string) {
	if c.Say != nil {
		c.Say(text)
	}
}
