<View className="curate MARKER">
  <Style>
    .curate h3, .curate h4, .curate h5 { margin: 0 0 4px !important; }
    .tiles .lsf-choices {
      display: grid; gap: 6px; margin: 4px 0;
      grid-template-columns: repeat(6, minmax(0, min(256px, calc(33vh - 92px))));
    }
    .tiles .lsf-choice, .tiles .lsf-choice__item { margin: 0; padding: 0; }
    .tiles label { position: relative; display: block; margin: 0; line-height: 0; font-size: 0; }
    .tiles label span { padding: 0; }
    .tiles .ant-checkbox, .tiles .lsf-hint { position: absolute; opacity: 0; }
    .tiles img {
      display: block; width: 100%; aspect-ratio: 4 / 3; box-sizing: border-box;
      object-fit: cover; object-position: 50% 25%; object-view-box: inset(13% 13% 31% 13%);
      border: 5px solid transparent; border-radius: 8px;
    }
    .tiles img:hover {
      object-fit: contain; object-view-box: none; background: #222;
      transition: object-fit 0s 1s allow-discrete, object-view-box 0s 1s allow-discrete;
    }
    .tiles .ant-checkbox-wrapper-checked img { border-color: #0a9b43; }
    .tiles .ant-checkbox-wrapper-checked:has(img)::after {
      content: "yes"; position: absolute; top: 0; left: 0; width: auto; padding: 2px 10px;
      border-radius: 8px 0; background: #0a9b43; color: #fff; font: 700 14px/18px sans-serif;
    }
    .tiles .lsf-choice:has(b) { z-index: 1; align-self: end; justify-self: start; margin: 7px; }
    .tiles .lsf-choice:has(input[name^="remove"]) { justify-self: end; }
    .tiles b {
      display: block; padding: 0 6px; border-radius: 4px;
      background: #0008; color: #fff; font: 400 11px/18px sans-serif;
    }
    .tiles .ant-checkbox-wrapper-checked b { background: #ffc400; color: #000; font-weight: 700; }
    .tiles .ant-checkbox-wrapper-checked:has(input[name^="remove"]) b { background: #d81b1b; color: #fff; }
    PLACES
  </Style>
  <Header value="$question" size="3"/>
  <Header value="$definition" size="5" style="font-size: 16px; font-weight: 400"/>
  <View className="tiles">
    <Choices name="marks" toName="help" value="$tiles" choice="multiple" showInline="true"/>
  </View>
  <View style="display: flex; gap: 16px; align-items: baseline">
    <Choices name="seen" toName="help" choice="multiple" required="true"
             requiredMessage="Tick 'I looked at every face' (or press M) before you submit.">
      <Choice value="I looked at every face" hotkey="m"/>
    </Choices>
    <Text name="help" value="Click each yes; the rest count as no. Remove erases a minor or an inappropriate picture."/>
  </View>
</View>
