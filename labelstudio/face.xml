<View className="curate MARKER">
  <Style>STYLE</Style>
  <View className="picture">
    <Image name="face" value="$image" width="100%" maxWidth="100%" zoom="false" zoomControl="false"/>
  </View>
  <View className="task">
    <View className="title">
      <Header value="$question" size="3"/>
      <Header value="$screen" size="5"/>
    </View>
    <Header value="$definition" size="5"/>
    <View className="drawings">
      <View className="drawing yes"/>
      <View className="drawing no"/>
    </View>
    <Choices name="answer" toName="face" choice="single-radio" required="true">
      <Choice value="yes" html="Yes, this person" hotkey="1"/>
      <Choice value="no" html="No" hotkey="2"/>
      <Choice value="unsure" html="Can't tell" hotkey="3"/>
      <Choice value="remove" html="Remove: may be under 18, or inappropriate" hotkey="9"/>
    </Choices>
    <Header size="5" value="Remove takes the picture out of all use, until the researcher erases or restores it."/>
  </View>
</View>
