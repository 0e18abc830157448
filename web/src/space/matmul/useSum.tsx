import './matmul.css';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { takeApart } from '../../api/matmul';
import type { Model, Product, Summand, SumRequest } from '../../api/types';
import { inspection } from '../../context';
import type { Cube, Pick } from './cube';
import { MatMulLayer } from './layer';
import { SumPanel } from './SumPanel';

function requestFor({ left, right, result, captured }: Product, { row, col }: Pick): SumRequest | undefined {
  return left.ready && right.ready ? { left, right, row, col, captured: captured ? result : undefined } : undefined;
}

/** Takes the picked value of some cubes apart. The layer lights and names the cubes, and the panel lists the terms. */
export function useSum(
  model: Model,
  cubes: readonly Cube[],
  names: readonly string[],
  pick: Pick | undefined,
  onPick: (pick: Pick) => void,
): { layer: MatMulLayer; panel: JSX.Element | undefined } {
  const selection = inspection.selection.value;
  const selected = selection.kind === 'nothing' ? '' : selection.address;
  const product = pick && cubes[pick.product]?.product;
  const request = product && requestFor(product, pick);
  const sum = useAnswer(
    [model.id, JSON.stringify(request)],
    request && ((signal) => takeApart(model.id, request, signal)),
  );
  const [hovered, setHovered] = useState<Summand>();
  const term = sum.value?.largest.find((each) => each === hovered);
  const layer = useMemo(() => new MatMulLayer(), [inspection.line.value]);
  const value = sum.value?.captured ?? sum.value?.text;
  useLayoutEffect(() => layer.show({ cubes, pick, names, selected, value, term }));
  const panel = product && (
    <SumPanel product={product} pick={pick} names={names} sum={sum} lit={term} onPick={onPick} onTerm={setHovered} />
  );
  return { layer, panel };
}
