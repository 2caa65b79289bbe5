<View className="curate MARKER">
  <Style>STYLE</Style>
  <View className="task">
    <View className="title">
      <Header value="$question" size="3"/>
      <Header value="$screen" size="5"/>
    </View>
    <Header value="$definition" size="5"/>
  </View>
  <View className="drawings">
    <View className="drawing yes"/>
    <View className="drawing no"/>
  </View>
  <View className="tiles">
    <Choices name="marks" toName="help" value="$tiles" choice="multiple" showInline="true"/>
  </View>
  <View className="confirm">
    <Choices name="seen" toName="help" choice="multiple" required="true"
             requiredMessage="Tick 'I looked at every face' (or press M) before you submit.">
      <Choice value="I looked at every face" hotkey="m"/>
    </Choices>
    <Text name="help" value="Click each yes, or press its letter; the rest count as no. Shift+letter: can't tell. Alt+letter: remove a possible minor or an inappropriate picture. Tab, then Space: see a whole face."/>
  </View>
</View>
