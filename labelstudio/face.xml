<View className="curate MARKER" style="max-width: 560px; margin: auto">
  <Header value="$question" size="3"/>
  <Header value="$definition" size="5" style="font-size: 16px; font-weight: 400"/>
  <Image name="face" value="$image" width="336px" maxWidth="336px" zoom="false" zoomControl="false"/>
  <Choices name="answer" toName="face" choice="single-radio" required="true" showInline="true">
    <Choice value="yes" html="This person: yes" hotkey="1"/>
    <Choice value="no" html="No" hotkey="2"/>
    <Choice value="unsure" html="Can't tell" hotkey="3"/>
    <Choice value="remove" html="Remove (a minor, or inappropriate)" hotkey="9"/>
  </Choices>
</View>
