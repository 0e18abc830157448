import type { ComponentChildren, JSX } from 'preact';
import type { MorphParam } from '../../api/types';
import { IconButton } from '../../ui/Icon';
import { Switch } from '../../ui/Switch';
import type { Param, Rule, Value } from '../recipe';
import { Curve } from './Curve';
import { isConditional, paramOf, rulesOf, tidy, valueAt } from './rules';
import { Slider, TextField } from './Slider';
import { TqlField } from './TqlField';

/** A change that is continuous is part of a drag. */
type Change<T> = (value: T, isContinuous?: boolean) => void;

interface ValueProps {
  title: string;
  label: string;
  declared: MorphParam;
  layers: number;
  value: Value;
  onChange: Change<Value>;
  /** The buttons at the end of its row. */
  children: ComponentChildren;
}

function Choice({ title, label, declared: { choices, summary }, value, onChange }: ValueProps): JSX.Element {
  if (typeof value === 'boolean') {
    return (
      <label class="param-check" data-tip={summary}>
        <input type="checkbox" aria-label={label} checked={value} onChange={() => onChange(!value)} />
        {title}
      </label>
    );
  }
  return (
    <>
      <span class="param-name clipped" data-tip={summary}>
        {title}
      </span>
      {choices.length === 0 ? (
        <TextField label={label} value={String(value)} onChange={onChange} />
      ) : (
        <select
          class="field"
          aria-label={label}
          value={String(value)}
          onChange={(event) => onChange(event.currentTarget.value)}
        >
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      )}
    </>
  );
}

function ValueField(props: ValueProps): JSX.Element {
  const { title, label, declared, layers, value, onChange, children } = props;
  if (declared.kind === 'truth' || declared.kind === 'text') {
    return (
      <div class="param-row">
        <Choice {...props} value={declared.kind === 'truth' ? Boolean(value) : value} />
        {children}
      </div>
    );
  }
  const points = Array.isArray(value) ? value : [Number(value)];
  const isGradient = points.length > 1;
  const middle = isGradient ? tidy(valueAt(points, 0.5)) : (points[0] ?? 0);
  const flat = declared.kind === 'whole' ? Math.round(middle) : middle;
  const drag = (next: Value) => onChange(next, true);
  return (
    <>
      <div class="param-row">
        {isGradient ? (
          <span class="param-name clipped" data-tip={declared.summary}>
            {title} <span class="faint">by depth</span>
          </span>
        ) : (
          <Slider title={title} label={label} declared={declared} value={middle} onChange={drag} />
        )}
        <IconButton
          icon="curve"
          label={`Vary ${label} with depth`}
          tip={isGradient ? 'Use one value for all layers' : 'Vary it with depth'}
          pressed={isGradient}
          onClick={() => onChange(isGradient ? flat : [middle, middle, middle])}
        />
        {children}
      </div>
      {isGradient && <Curve label={label} declared={declared} points={points} layers={layers} onChange={drag} />}
    </>
  );
}

const CONDITIONS = [
  { value: 'filter', label: 'Name', tip: 'The tensors whose stored name holds a text' },
  { value: 'where', label: 'TQL', tip: 'The tensors that meet a condition' },
] as const;

function Condition({ label, rule, onChange }: { label: string; rule: Rule; onChange: Change<Rule> }): JSX.Element {
  const { filter, where, value } = rule;
  const quoted = filter ? `${JSON.stringify(filter)} in name` : '';
  const asTql = { where: [quoted, where && `(${where})`].filter(Boolean).join(' and '), value };
  return (
    <div class="param-row condition">
      <Switch
        label={`Kind of ${label}`}
        options={CONDITIONS}
        value={where === undefined ? 'filter' : 'where'}
        onChange={(kind) => {
          if (kind === 'where' ? filter !== undefined : where !== undefined) {
            onChange(kind === 'where' ? asTql : { filter: filter ?? '', value });
          }
        }}
      />
      {filter !== undefined && (
        <TextField
          label={`Filter of ${label}`}
          class="mono"
          placeholder="a part of the name, such as mlp"
          value={filter}
          onChange={(text) => onChange({ ...rule, filter: text })}
        />
      )}
      {where !== undefined && (
        <TqlField
          label={`Condition of ${label}`}
          placeholder="layer.index < 4"
          value={where}
          onChange={(text) => onChange({ ...rule, where: text })}
        />
      )}
    </div>
  );
}

interface ParamFieldProps {
  /** Names it among all that the panel shows, as in "weight of tuned". */
  label: string;
  declared: MorphParam;
  layers: number;
  /** What the recipe says, and what applies if it says nothing. */
  given: Param | undefined;
  otherwise: Param;
  onChange: Change<Param | undefined>;
}

/** One parameter: a value, a gradient, or rules that each have either. */
export function ParamField({ label, declared, layers, given, otherwise, onChange }: ParamFieldProps): JSX.Element {
  const rules = rulesOf(given ?? otherwise);
  const change = (place: number, rule: Rule, isContinuous?: boolean) =>
    onChange(paramOf(rules.with(place, rule)), isContinuous);
  const addRule = (): void => {
    const last = rules.at(-1);
    const place = last && isConditional(last) ? rules.length : rules.length - 1;
    onChange(rules.toSpliced(place, 0, { filter: '', value: last?.value ?? 0 }));
  };
  const titleOf = (rule: Rule) => (rules.length > 1 && !isConditional(rule) ? ', otherwise' : '');

  return (
    <div class={given === undefined ? 'param inherited' : 'param'}>
      {rules.map((rule, place) => {
        const ruleLabel = isConditional(rule) ? `${label}, rule ${place + 1}` : label;
        return (
          <div key={rules.length - place} class={rules.length > 1 ? 'rule' : undefined}>
            {isConditional(rule) && (
              <Condition label={ruleLabel} rule={rule} onChange={(next) => change(place, next)} />
            )}
            <ValueField
              title={declared.name + titleOf(rule)}
              label={ruleLabel}
              declared={declared}
              layers={layers}
              value={rule.value}
              onChange={(value, isContinuous) => change(place, { ...rule, value }, isContinuous)}
            >
              {place === rules.length - 1 ? (
                <IconButton
                  icon="narrow"
                  label={`Add a rule to ${label}`}
                  tip="Give some tensors another value. The first rule that applies counts."
                  pressed={rules.length > 1}
                  onClick={addRule}
                />
              ) : (
                <span class="icon-button" />
              )}
              {isConditional(rule) ? (
                <IconButton
                  icon="close"
                  label={`Remove ${ruleLabel}`}
                  tip="Remove the rule"
                  onClick={() => onChange(paramOf(rules.toSpliced(place, 1)))}
                />
              ) : (
                <IconButton
                  icon="undo"
                  label={`Reset ${label}`}
                  tip="Back to the default"
                  disabled={given === undefined}
                  onClick={() => onChange(undefined)}
                />
              )}
            </ValueField>
          </div>
        );
      })}
    </div>
  );
}
