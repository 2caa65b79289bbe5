<View className="curate {marker}">
  <Style>{style}</Style>
  <View className="picture">
    <Image name="face" value="$image" width="100%" maxWidth="100%" zoom="false" zoomControl="false"/>
  </View>
  <View className="side">
    {questions}
    <Choices name="answer" toName="face" choice="single-radio">
      <Choice value="yes" html="Yes, this person" hotkey="1"/>
      <Choice value="no" html="No" hotkey="2"/>
      <Choice value="unsure" html="Can't tell" hotkey="3"/>
      <Choice value="remove" html="Remove: may be under 18, or inappropriate" hotkey="9"/>
    </Choices>
    <View className="task">
      <Header size="5" value="Remove takes the picture out of all use, until the researcher erases or restores it."/>
    </View>
  </View>
</View>
