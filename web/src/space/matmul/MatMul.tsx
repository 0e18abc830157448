import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import type { Model, Product } from '../../api/types';
import { isToggling } from '../../commands/keys';
import { inspection } from '../../context';
import { Space } from '../Space';
import type { Hit } from '../scene';
import { arrange } from './arrangement';
import { type Pick, pickedAt, placeAt, SIDES, settled, turned } from './cube';
import { planeOf, sceneOf } from './scene';
import { useSum } from './useSum';

interface MatMulProps {
  model: Model;
  /** At least one. The camera starts afresh when their arrangement changes. */
  products: readonly Product[];
  /** The names of the lines of any axis that has them. */
  names: readonly string[];
  toScale: boolean;
  /** The nearest value that the products have is taken for it. */
  pick: Pick | undefined;
  onPick: (pick: Pick) => void;
  controls?: ComponentChildren;
  /** What stands above the sum, and what under it. */
  notice?: ComponentChildren;
  children?: ComponentChildren;
}

/** The pick that a selected cell of any plane means. Of several products with that plane, the picked one comes first. */
function pickOfSelection(products: readonly Product[], pick: Pick): Pick | undefined {
  const selection = inspection.selection.peek();
  if (selection.kind !== 'cell') {
    return undefined;
  }
  for (const number of [pick.product, ...products.keys()]) {
    const product = products[number];
    const side = SIDES.find((each) => product?.[each].reference === selection.address);
    if (product && side) {
      return pickedAt(pick, number, side, turned(product, side, selection.cell));
    }
  }
  return undefined;
}

function Key(): JSX.Element {
  return (
    <div class="matmul-key muted">
      <span data-tip="The edge that the two factors share. The sum runs along it.">
        <i />
        Summed axis k
      </span>
      <span data-tip="Click the front plane for another value, or a factor for another row or column.">
        <i class="picked" />
        Row i, column j
      </span>
    </div>
  );
}

/** Matrix products as cubes, with one value taken apart beside them. */
export function MatMul(props: MatMulProps): JSX.Element {
  const { model, products, names, toScale } = props;
  const selection = inspection.selection.value;
  const selected = selection.kind === 'nothing' ? '' : selection.address;
  const pick = settled(products, props.pick);
  const arranged = useMemo(() => arrange(products, toScale), [products, toScale]);
  const scene = useMemo(() => {
    const key = `matmul ${JSON.stringify(arranged.cubes.map(({ corner, size }) => [corner, size]))}`;
    return sceneOf(key, arranged, selected, names);
  }, [arranged, selected, names]);

  useEffect(() => {
    const meant = pickOfSelection(products, pick);
    if (meant) {
      props.onPick(meant);
    }
  }, [JSON.stringify(selection), products]);

  // A value of the selected tensor is selected too, so that the Inspector and the other views follow.
  const choose = (next: Pick): void => {
    props.onPick(next);
    const chosen = products[next.product];
    if (chosen?.result.reference === selected) {
      inspection.selectCell(turned(chosen, 'result', next));
    }
  };
  const { layer, panel } = useSum(model, arranged.cubes, names, pick, choose);
  const takeClick = (hit: Hit | undefined, event: MouseEvent): boolean => {
    if (isToggling(event) && hit?.address.startsWith('/')) {
      return false;
    }
    const plane = planeOf(arranged.cubes, hit);
    if (plane && hit) {
      const { cube, side } = plane;
      const place = placeAt(cube, side, hit.point);
      choose(settled(products, pickedAt(pick, cube.number, side, place)));
      if (side !== 'result' && cube.product[side].reference === selected) {
        inspection.selectCell(turned(cube.product, side, place));
      }
    }
    return true;
  };

  const aside = (
    <div class="matmul-aside">
      {props.notice}
      {panel}
      {props.children}
    </div>
  );
  return (
    <Space scene={scene} layers={[layer]} controls={props.controls} legend={<Key />} aside={aside} onPick={takeClick} />
  );
}
